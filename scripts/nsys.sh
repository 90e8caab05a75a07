#!/usr/bin/env bash
# Traces one benchmark with Nsight Systems: scripts/nsys.sh PACKAGE -bench PATTERN
set -euo pipefail
tool=nsys iterations=5x
. "$(dirname "$0")/profile.sh"
nsys=$(find_tool /opt/nvidia/nsight-systems/*/bin/nsys /opt/nvidia/nsight-compute/*/host/target-linux-x64/nsys)

# The copy inside Nsight Compute looks for its importer under a folder name that it does not have.
hosts=$(dirname "$(dirname "$nsys")")
importers=("$hosts"/*/QdstrmImporter)
if [ ! -e "$hosts/host-linux-x64" ] && [ -x "${importers[0]}" ]; then
  cp -r "$(dirname "$nsys")" "$scratch/target-linux-x64"
  ln -s "$(dirname "${importers[0]}")" "$scratch/host-linux-x64"
  nsys=$scratch/target-linux-x64/nsys
fi

rm -f "$report".{nsys-rep,qdstrm,sqlite}
"$nsys" profile --trace cuda --sample none --cpuctxsw none --output "$report" "${test_command[@]}" |
  tee "$scratch/log" || fail "the run failed"
check_ran "$scratch/log"
[ -f "$report.nsys-rep" ] ||
  fail "nsys could not turn its trace into a report; its importer needs libdw.so.1 (apt install libdw1)"
"$nsys" stats --quiet --report cuda_gpu_kern_sum,cuda_gpu_mem_time_sum,cuda_api_sum "$report.nsys-rep"
echo "The report is $report.nsys-rep."
