// A thread runs until it exits or waits. Then the rest of its warp runs, then the next warp.
#include "core.h"
#include "race.h"

namespace sim {

void Core::begin_threads() {
  live_threads_ = launch_->block.count();
  for (u32 i = 0; i < warp_count_; i++) {
    u32 lanes = std::min(live_threads_ - i * kWarpSize, kWarpSize);
    warps_[i].existing = warps_[i].live = warps_[i].runnable = ~0u >> (kWarpSize - lanes);
    warps_[i].starved_rounds = 0;
  }
  warps_[0].runnable &= ~1u;
  warp_ = warps_;
  at_barrier_ = 0;
  barrier_site_ = kNoBarrier;
  steps_ = polling_ = progress_ = progress_at_stall_ = idle_stalls_ = idle_polls_ = 0;
  warptest_countdown = 0;
  slice_ = kSlice;
}

SIM_INLINE void Core::become(u32 thread) {
  thread_ = thread;
  now_ = Access::at(clock_, thread);
  threadIdx = indices_[thread];
}

// A block's stacks do not fit in the first-level cache.
SIM_INLINE void Core::prefetch_after(u32 thread) {
  if (auto* soon = static_cast<char*>(contexts_[thread + 3])) {
    __builtin_prefetch(soon);
    __builtin_prefetch(soon + 64);
  }
}

SIM_INLINE bool Core::pick_next(u32& thread) {
  u32 first = thread_ / kWarpSize * kWarpSize;
  if (!warp_->runnable) {
    if (!find_warp()) return false;
    first = first_thread(*warp_);
  }
  u32& runnable = warp_->runnable;
  thread = first + lowest(runnable);
  runnable &= runnable - 1;
  return true;
}

bool Core::find_warp() {
  Warp& last = *warp_;
  u32 arrivals = last.live & ~(last.yielded | last.at_collective | last.at_barrier);
  last.at_barrier |= arrivals;
  at_barrier_ += __builtin_popcount(arrivals);
  if (attention_ & kCounting) last.trace.replay(last.live & ~last.at_barrier, results_.traffic);
  if (live_threads_ == 0) return false;
  if (at_barrier_ == live_threads_) release_barrier();
  for (u32 i = 0; i < warp_count_; i++) {
    if (++warp_ == warps_ + warp_count_) warp_ = warps_;
    if (warp_->runnable || wake_yielded(*warp_)) return true;
  }
  fail_unmet_mask();
}

// Waking the lanes at the lowest address together keeps a warp in step, so code that assumes
// lockstep computes what its author meant while the assumption is reported.
bool Core::wake_yielded(Warp& warp) {
  if (!warp.yielded) return false;
  const Thread* threads = &threads_[first_thread(warp)];
  u32 site = ~0u;
  for (u32 lane : Bits(warp.yielded)) site = std::min(site, threads[lane].waiting_at);

  // A lane that spins must not starve the one it waits for.
  constexpr u32 kPatience = 32;
  if (u32 rounds = ++warp.starved_rounds; rounds % kPatience == 0) {
    u32 from_lane = warp.yielded & ~0u << rounds / kPatience % kWarpSize;
    for (u32 lane : Bits(from_lane ? from_lane : warp.yielded)) {
      if (threads[lane].waiting_at == site) continue;
      site = threads[lane].waiting_at;
      break;
    }
  }
  warp.woken = 0;
  for (u32 lane : Bits(warp.yielded)) warp.woken |= u32{threads[lane].waiting_at == site} << lane;
  warp.runnable = warp.woken;
  warp.yielded &= ~warp.woken;
  if (!warp.yielded) warp.starved_rounds = 0;
  return true;
}

// A thread that never waits hands its stack straight to the next one.
void Core::fiber_main() {
  Core& core = *running;
  const Launch& launch = *core.launch_;
  for (;;) {
    launch.entry(launch.kernel, &launch.args[0]);
    core.settle_write();
    core.contexts_[core.thread_] = nullptr;
    core.live_threads_--;
    Warp& warp = core.warp();
    warp.live &= ~core.lane_bit();
    if (SIM_RARELY(warp.at_collective)) core.complete_collectives(warp);

    u32 next;
    if (!core.pick_next(next)) {
      core.stacks_.give_back(core.stack());
      core.leave_block();
    }
    if (!core.contexts_[next]) {
      core.threads_[next].stack = core.stack();
      core.become(next);
      continue;
    }
    core.stacks_.give_back(core.stack());
    core.become(next);
    void* finished;
    core.prefetch_after(next);
    warptest_switch(&finished, core.contexts_[next]);
  }
}

// This thread waits for what its warp's masks say.
SIM_INLINE void Core::wait(u32 site) {
  u32 me = thread_, next = 0;
  threads_[me].waiting_at = site;
  pick_next(next);
  if (!contexts_[next] && next != me)
    threads_[next].stack = stacks_.take(fiber_main, contexts_[next]);
  become(next);
  if (next != me) warptest_switch(&contexts_[me], contexts_[next]);
}

void Core::yield(u32 site) {
  settle_write();
  uintptr_t frame = caller_frame_;
  warp().yielded |= lane_bit();
  wait(site);
  caller_frame_ = frame;
}

// The usual case, in which the next lane is waiting to run, is kept free of calls.
SIM_INLINE void Core::barrier(u32 site) {
  u32 me = thread_, next = me + 1, runnable = warp_->runnable;
  if (SIM_RARELY(attention_ & kWritePending || site != barrier_site_ || !runnable ||
                 lowest(runnable) != next % kWarpSize || next % kWarpSize == 0 ||
                 !contexts_[next])) {
    return barrier_with(false, site);
  }
  prefetch_after(next);
  warp_->runnable = runnable & (runnable - 1);
  thread_ = next;
  now_.bits += u64{1} << Access::kThreadShift;
  threadIdx = indices_[next];
  warptest_switch(&contexts_[me], contexts_[next]);
}

__attribute__((noinline)) void Core::barrier_with(bool predicate, u32 site) {
  settle_write();
  if (barrier_site_ == kNoBarrier) {
    barrier_site_ = site;
    barrier_thread_ = thread_;
    agreeing_ = 0;
  } else if (SIM_RARELY(site != barrier_site_)) {
    Report divergence = report_at(kDivergentBarrier, site);
    divergence.other = {block_, Access::at(clock_, barrier_thread_).doing(kRead, barrier_site_)};
    report(divergence);
  }
  agreeing_ += predicate;
  wait(site);
}

// A thread that has returned counts as arrived.
void Core::release_barrier() {
  barrier_passed_ = Access::at(++clock_);
  last_tally_ = agreeing_;
  at_barrier_ = 0;
  for (u32 i = 0; i < warp_count_; i++) warps_[i].runnable = std::exchange(warps_[i].at_barrier, 0);
  barrier_site_ = kNoBarrier;
  warp_ = &warps_[warp_count_ - 1];
  if (ordering_) order_at_barrier();
}

void Core::step(u32 site) {
  settle_write();
  call_at_next_step();
  if (attention_ & kCounting) {
    trace(kGlobal, 0, 0, 0, kRead, site);
  } else if (slice_ >= 0) {
    warptest_countdown = std::exchange(slice_, 0);
  }
  if (slice_ >= 0 || inside_atomic_) return;
  Watchdog::note_life();
  steps_ += kSlice;
  slice_ = kSlice;
  if (launch_->stopped()) {
    failed_ = true;
    leave_block();
  }
  if (steps_ > launch_->step_limit || clock_ > Access::kLastTime - kSlice * 8) {
    Report endless = report_at(kEndlessLoop, site);
    endless.value = launch_->step_limit;
    fail(endless);
  }
  yield(site);
}

// Polling one address over and over counts this much more than reading through an array.
constexpr u64 kRepeatWeight = 64;

// A thread has looked at a flag, and may be spinning on it.
void Core::poll(uintptr_t address, u32 site) {
  polls_global_ |= is_global(address);
  polling_ += std::exchange(threads_[thread_].last_polled, address) == address ? kRepeatWeight : 1;
  // Backing off keeps a long wait from being spent on switching between blocks.
  u64 patience = u64{4 * (live_threads_ - at_barrier_) + 256} << std::min<u64>(idle_stalls_, 8);
  if (polling_ > kRepeatWeight * patience) stall(site);
  yield(site);
}

// Every thread has had many turns, and some were spent polling.
void Core::stall(u32 site) {
  Watchdog::note_life();
  u64 progress =
      progress_ + footprint_.size() - live_threads_ + (polls_global_ ? launch_->progress : 0);
  u64& idle_polls = polls_global_ ? launch_->idle_polls : idle_polls_;
  if (std::exchange(progress_at_stall_, progress) != progress) idle_stalls_ = idle_polls = 0;
  idle_polls += std::exchange(polling_, 0) / kRepeatWeight;
  if (idle_stalls_++ == 0) return;
  // A long loop of atomics that change nothing looks the same, so only the step limit can judge.
  constexpr u64 kStepsPerPoll = 16;
  bool is_crowded = polls_global_ && !launch_->can_park();
  if (idle_polls > launch_->step_limit / kStepsPerPoll) {
    fail(report_at(is_crowded ? kTooManyWaitingBlocks : kDeadlock, site));
  }
  if (polls_global_ && !is_crowded && launch_->grid.count() > 1) park();
}

}  // namespace sim
