#!/usr/bin/env bash
# This checkout's `warptest sanitize`, as in: scripts/sanitize.sh ./kernels/...
set -euo pipefail
root=$(dirname "$0")/..
make -s -C "$root" build/warptest
exec "$root/build/warptest" sanitize "$@"
