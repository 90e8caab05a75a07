// Counts memory traffic as a GPU's warps would make it. Lanes run one at a time and leave traces,
// which are replayed together: the lanes in the deepest call and at the lowest address go first, so
// those that took a branch or left a loop wait for the rest, as they do on a GPU.
#pragma once

#include <map>
#include <vector>

#include "report.h"

namespace sim {

enum Operation : u32 { kLoadOp, kStoreOp, kAtomicOp, kOperations };

// Each is by Operation.
struct Counts {
  u64 global_requests[kOperations], global_sectors[kOperations], shared_conflicts[kOperations];

  void operator+=(const Counts& other) {
    for (u32 i = 0; i < kOperations; i++) {
      global_requests[i] += other.global_requests[i];
      global_sectors[i] += other.global_sectors[i];
      shared_conflicts[i] += other.shared_conflicts[i];
    }
  }
};

using TrafficBySite = std::map<u32, Counts>;

struct Step {
  // Deeper calls sort first, then lower addresses.
  u64 place;
  u64 address : 48;
  u64 size : 8;  // 0 for the start of a basic block
  u64 space : 1, operation : 2;
  u64 can_merge : 1;  // for an atomic

  static u64 place_of(u32 site, u64 stack_depth) { return ~stack_depth << 32 | site; }
};

class WarpTrace {
 public:
  void add(u32 lane, const Step& step) { lanes_[lane].push_back(step); }
  // Replays as far as it can without the lanes in unfinished running out of steps.
  void replay(u32 unfinished, TrafficBySite& traffic);

 private:
  std::vector<Step> lanes_[kWarpSize];
};

}  // namespace sim
