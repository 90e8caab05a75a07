#!/usr/bin/env bash
# This checkout's `warptest nsys`, as in: scripts/nsys.sh ./benchmarks -bench Transpose/shape=4096x4096
set -euo pipefail
root=$(dirname "$0")/..
make -s -C "$root" build/warptest
exec "$root/build/warptest" nsys "$@"
