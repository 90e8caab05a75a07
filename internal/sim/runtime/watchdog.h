// Ends the worker when the test process is gone, and when a launch is stuck where no hook counts
// its steps, such as inside the C library.
#pragma once

#include <poll.h>

#include <algorithm>
#include <atomic>

#include "wire.h"

namespace sim {

// One exists while a launch runs.
class Watchdog {
 public:
  // It waits about as long as the step limit would take.
  explicit Watchdog(u64 step_limit) {
    note_life();
    patience_seconds_ = std::max<u64>(step_limit / 30'000'000, 3);
  }
  ~Watchdog() { patience_seconds_ = 0; }

  static void note_life() {
    if (!alive_.load(std::memory_order_relaxed)) alive_ = true;
  }

  [[noreturn]] static void watch() {
    pollfd hangup{kRequestFd, 0};
    for (u64 silent_seconds = 0; poll(&hangup, 1, 1000) <= 0;) {
      u64 patience = patience_seconds_;
      silent_seconds = alive_.exchange(false) || patience == 0 ? 0 : silent_seconds + 1;
      if (silent_seconds > patience) _Exit(kStuck);
    }
    _Exit(0);
  }

 private:
  // The same value as stuckStatus in worker.go.
  static constexpr int kStuck = 3;

  static inline std::atomic<bool> alive_;
  static inline std::atomic<u64> patience_seconds_;
};

}  // namespace sim
