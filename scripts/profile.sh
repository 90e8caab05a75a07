# Sourced by nsys.sh and ncu.sh. Reads their arguments, builds the test binary and changes to its
# package's folder. Sets `test_command` to what the profiler should run, and `report` to where it
# should write, less the extension.

fail() {
  echo "$tool.sh: $*" >&2
  exit 2
}

if [ $# -ne 3 ] || [ "$2" != -bench ]; then
  fail "usage: scripts/$tool.sh PACKAGE -bench PATTERN, as in scripts/$tool.sh ./benchmarks -bench 'Transpose/shape=4096x4096/variant=tiled'"
fi
[ -d "$1" ] || fail "$1 is not a folder; give the folder of a Go package"

# find_tool PATH...: prints the first of the PATH's own copy and these places that exists.
find_tool() {
  local place
  for place in "$(command -v "$tool" || true)" "${CUDA_HOME:-/usr/local/cuda}/bin/$tool" "$@"; do
    if [ -x "$place" ]; then
      readlink -f "$place"
      return
    fi
  done
  fail "$tool is not on the PATH or in the CUDA toolkit; install NVIDIA Nsight Compute, which has both ncu and nsys"
}

mkdir -p build
report=$PWD/build/$tool
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$1"
go test -c -o "$scratch/profiled.test" . || exit 2
[ -x "$scratch/profiled.test" ] || fail "$1 has no tests or benchmarks"

# The harness then leaves its own kernels out, and hands over the profiler's records before Go exits.
export WARPTEST_PROFILER=$tool
case ${WARPTEST_DEVICE:-auto} in
  auto) export WARPTEST_DEVICE=gpu ;;
  sim) fail "a profiler needs a GPU; unset WARPTEST_DEVICE, or run make compare for the simulator's counts"
esac
test_command=("$scratch/profiled.test" -test.run '^$' -test.bench "$3" -test.benchtime "$iterations")

# check_ran LOG: a profile of nothing is an error.
check_ran() {
  grep -q '^Benchmark' "$1" || fail "no benchmark ran; check the pattern against go test -bench . -benchtime 1x"
}
