#!/usr/bin/env bash
# Times one kernel with gpubench, nsys, plain events and Triton's do_bench, into build/timers.txt.
set -euo pipefail
cd "$(dirname "$0")/.."
results=build/timers.txt

scripts/nsys.sh ./benchmarks -bench 'Timer/./variant=cupti' -benchtime 100x -o build/timers >/dev/null
go test ./benchmarks -run '^$' -bench 'Timer/./variant=(cupti|events)' -benchtime 100ms -count 6 |
  sed -nE 's/^(Benchmark\S+)-[0-9]+\s+([0-9]+)\s+(\S+ ns\/op).*/\1 \2 \3/p; /^gpu: /p' >"$results"
build/warptest show -format bench build/timers.nsys-rep |
  sed -nE 's/^(Benchmark\S+=)cupti 1 .* ([0-9]+) kernel-ns.*/\1nsys 1 \2 ns\/op/p' >>"$results"
rm build/timers.nsys-rep
mapfile -t sizes < <(grep -oP 'n=\K[0-9]+' "$results" | sort -nu)
python3 scripts/timers.py "${sizes[@]}" >>"$results"
go tool benchstat -col '/variant@(nsys cupti events plainEvents doBench)' "$results"
