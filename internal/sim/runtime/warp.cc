#include "core.h"
#include "race.h"

namespace sim {

using namespace warptest;

long long Core::collective(const Lane& call, u32 site) {
  settle_write();
  unset_read_ = {};  // A lane that only receives may pass an unset value.
  Warp& w = warp();
  u32 lane = thread_ % kWarpSize;
  w.lanes[lane] = call;
  if (SIM_RARELY(!(call.mask & lane_bit()))) {
    Report outsider = report_at(kLaneNotInMask, site);
    outsider.value = call.mask;
    report(outsider);
    return call.value;
  }
  w.at_collective |= lane_bit();
  threads_[thread_].waiting_at = site;
  complete_collective(w, lane);
  wait(site);
  return w.lanes[lane].result;
}

static long long combine(WarpOp op, long long a, long long b) {
  switch (op) {
    case kReduceAdd:
      return a + b;
    case kReduceMin:
      return std::min(a, b);
    case kReduceMax:
      return std::max(a, b);
    case kReduceAnd:
      return a & b;
    case kReduceOr:
      return a | b;
    default:
      return a ^ b;
  }
}

static u32 lanes_holding(const Lane* lanes, u32 group, long long value) {
  u32 holding = 0;
  for (u32 lane : Bits(group)) holding |= u32{lanes[lane].value == value} << lane;
  return holding;
}

// Lanes meet by operation and mask, not by line: since Volta they may come from different branches.
void Core::complete_collective(Warp& warp, u32 caller) {
  Lane* lanes = warp.lanes;
  WarpOp op = lanes[caller].op;
  u32 mask = lanes[caller].mask, group = mask & warp.live;
  if (group & ~warp.at_collective) return;
  for (u32 lane : Bits(group)) {
    if (lanes[lane].op != op || lanes[lane].mask != mask) return;
  }

  if (op == kSyncWarp) {
    sync_lanes(warp, mask & warp.existing);
  } else if (op == kShuffle) {
    for (u32 lane : Bits(group)) {
      u32 source = lanes[lane].source, thread = first_thread(warp) + lane;
      bool present = group >> source & 1;
      lanes[lane].result = present ? lanes[source].value : 0;
      if (present) continue;
      Access shuffle = Access::at(clock_, thread).doing(kRead, threads_[thread].waiting_at);
      report({.problem = kAbsentSourceLane,
              .actor = {block_, shuffle},
              .address = source,
              .value = mask});
    }
  } else if (op == kMatch) {
    for (u32 lane : Bits(group))
      lanes[lane].result = lanes_holding(lanes, group, lanes[lane].value);
  } else {
    long long result = lanes[lowest(group)].value;
    for (u32 lane : Bits(group & (group - 1))) result = combine(op, result, lanes[lane].value);
    if (op == kBallot) result = lanes_holding(lanes, group, 1);
    for (u32 lane : Bits(group)) lanes[lane].result = result;
  }

  // One lane often takes a ticket and tells the others.
  if (ordering_) {
    Knowledge pooled = pooled_knowledge(first_thread(warp), group);
    for (u32 lane : Bits(group)) orders_[first_thread(warp) + lane].knows = pooled;
  }
  warp.at_collective &= ~group;
  warp.runnable |= group;
}

// A lane has exited, so the others no longer wait for it.
void Core::complete_collectives(Warp& warp) {
  for (u32 lane : Bits(warp.at_collective)) {
    if (warp.at_collective >> lane & 1) complete_collective(warp, lane);
  }
}

// A lane that has exited counts as arrived.
void Core::sync_lanes(Warp& warp, u32 lanes) {
  clock_++;
  if (lanes == warp.existing) {
    warp.synced_at = clock_;
    return;
  }
  u32 seen[kWarpSize] = {};
  for (u32 lane : Bits(lanes)) {
    for (u32 i = 0; i < kWarpSize; i++) seen[i] = std::max(seen[i], warp.seen[lane][i]);
  }
  for (u32 lane : Bits(lanes)) seen[lane] = clock_;
  for (u32 lane : Bits(lanes)) memcpy(warp.seen[lane], seen, sizeof seen);
}

u32 Core::active_mask(u32 site) {
  yield(site);
  return warp().woken;
}

// No thread can run, and not all are at a barrier: some lanes wait for others that never come.
void Core::fail_unmet_mask() {
  const Warp* warp = warps_;
  while (!warp->at_collective) warp++;
  const Lane* lanes = warp->lanes;
  u32 waiter = lowest(warp->at_collective), absent = waiter;
  for (u32 lane : Bits(lanes[waiter].mask & warp->live)) {
    bool meets = warp->at_collective >> lane & 1 && lanes[lane].op == lanes[waiter].op &&
                 lanes[lane].mask == lanes[waiter].mask;
    if (!meets && absent == waiter) absent = lane;
  }
  auto actor = [&](u32 lane) {
    u32 thread = first_thread(*warp) + lane;
    u32 site = warp->at_barrier >> lane & 1 ? barrier_site_ : threads_[thread].waiting_at;
    return Actor{block_, Access::at(clock_, thread).doing(kRead, site)};
  };
  fail({.problem = kMaskNeverMet,
        .actor = actor(waiter),
        .other = actor(absent),
        .value = lanes[waiter].mask});
}

}  // namespace sim
