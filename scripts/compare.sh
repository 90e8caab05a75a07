#!/usr/bin/env bash
# Runs the benchmarks that $BENCH matches and prints benchstat's tables, with a column for each variant.
set -euo pipefail
cd "$(dirname "$0")/.."
results=build/compare.txt

device=$(build/warptest device)
if [ "$device" = sim ]; then
  runs=(-benchtime 1x) # Counts are exact.
else
  runs=(-benchtime 25ms -count 6) # The fewest for which benchstat gives intervals.
  WARPTEST_NVCC=$(build/warptest nvcc)
  export WARPTEST_NVCC
fi

# Shows each benchmark's name once as progress, and anything that is not a result.
progress() {
  awk '/^Benchmark.*\t/ { sub(/-[0-9]+$/, "", $1); if (!seen[$1]++) print "ran " $1; fflush(); next }
       !/^(Unit|goos:|goarch:|pkg:|cpu:|PASS)/ { print; fflush() }' >&2
}
go test ./benchmarks -run '^$' -bench "${BENCH:-.}" "${runs[@]}" | tee "$results" | progress

if ! grep -q '^Benchmark' "$results"; then
  echo "No benchmark that runs on $device matches BENCH=${BENCH:-.}; go test ./benchmarks -list . names them." >&2
  exit 2
fi

# table NAME TITLE UNITS
table() {
  grep -q "^Benchmark$1/" "$results" || return 0
  printf '\n== %s: %s\n\n' "$1" "$2"
  go tool benchstat -table gpu -col /variant -filter ".name:$1 .unit:($3)" "$results"
}

if [ "$device" = sim ]; then
  sectors='load-sectors/op OR store-sectors/op'
  table VectorAdd "wider accesses need fewer requests" 'load-requests/op OR load-sectors/op'
  table MatrixAdd "narrow blocks waste sectors" "$sectors"
  table Reduce "each step of the ladder moves less" "load-requests/op OR $sectors"
  table Transpose "a tile saves the naive kernel's sectors, and padding saves its bank conflicts" \
    "$sectors OR shared-load-conflicts/op"
  cat <<EOF

These are exact counts of memory traffic from the simulator, which cannot tell time.
These comparisons need a GPU: Memory (cudaMalloc against cudaMallocManaged), Graph, Launch, Timer,
and the host and memcpy variants. benchmarks/results/h100.txt has them from an H100.
EOF
else
  table VectorAdd "where the GPU overtakes the host" 'ns/op'
  table MatrixAdd "three layouts of threads" 'ns/op'
  table Reduce "the ladder" 'ns/op OR GB/s'
  table Transpose "naive against tiled; blocks are 16x16 unless named" 'ns/op OR GB/s'
  table Memory "cudaMalloc against cudaMallocManaged, from host to host" '/ns.op$/'
  table Graph "a stream against a graph" 'ns/op OR setup-ns/op OR replays-to-break-even'
  table Launch "queueing one launch, from C++ and from Go" 'ns/op'
  table Timer "one kernel by three clocks" 'ns/op'
  table Subsample "a kernel that updates in place" 'ns/op'
  table Print "kernels that print" 'ns/op'
fi
printf '\nThe raw results are in %s.\n' "$results"
