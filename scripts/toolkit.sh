#!/usr/bin/env bash
# Installs a pinned nvcc from conda-forge into the user's cache, where warptest looks for one.
set -euo pipefail
. "$(dirname "$0")/conda.sh"

prefix=${XDG_CACHE_HOME:-$HOME/.cache}/warptest-toolkit
if [ -x "$prefix/bin/nvcc" ]; then
  echo "nvcc is in $prefix/bin" >&2
  exit
fi

# CUDA 13 needs driver 580 and a card from Turing on.
version=13.0
if card=$(nvidia-smi --query-gpu=driver_version,compute_cap --format=csv,noheader 2>/dev/null); then
  if awk -F', ' '$1 + 0 < 580 || $2 + 0 < 7.5 { old = 1 } END { exit !old }' <<<"$card"; then version=12.9; fi
fi

status=0
echo "Installing nvcc $version into $prefix" >&2
conda_install "$prefix" "cuda-version=$version" \
  cuda-nvcc-tools cuda-nvcc-impl cuda-cudart-dev cuda-cudart-static cuda-cccl cuda-cupti cuda-nvtx-dev || status=$?
if [ "$status" = 127 ]; then
  cat >&2 <<EOF
Compiling for a GPU needs nvcc, and there is no conda, mamba or micromamba to fetch it with.
Install one of those, or NVIDIA's CUDA toolkit $version (https://developer.nvidia.com/cuda-downloads).
To use the simulator instead, set WARPTEST_DEVICE=sim.
EOF
fi
[ "$status" = 0 ] || exit 2
