#!/usr/bin/env bash
# Profiles one benchmark's kernels with Nsight Compute: scripts/ncu.sh PACKAGE -bench PATTERN
set -euo pipefail
tool=ncu iterations=1x
. "$(dirname "$0")/profile.sh"
ncu=$(find_tool /opt/nvidia/nsight-compute/*/ncu)

# The card's clocks are left alone. One launch of each shape of each kernel is enough.
"$ncu" --clock-control none --filter-mode per-launch-config --launch-count 1 \
  --section SpeedOfLight --section Occupancy --section LaunchStats \
  --section MemoryWorkloadAnalysis_Tables --section SourceCounters \
  --force-overwrite --export "$report" "${test_command[@]}" | tee "$scratch/log" || fail "the run failed"
check_ran "$scratch/log"
"$ncu" --import "$report.ncu-rep" --page details
echo "The report is $report.ncu-rep."
