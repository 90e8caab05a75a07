# Sourced. Installs packages from conda-forge with whichever client there is.

# conda_install PREFIX PACKAGE...; returns 127 if there is no client.
conda_install() {
  local prefix=$1 client
  shift
  for client in micromamba mamba conda; do
    if command -v "$client" >/dev/null; then
      "$client" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2
      return
    fi
  done
  return 127
}
