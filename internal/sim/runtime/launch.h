// One launch: its shape, its results, and the turn that orders its blocks.
//
// Cores run batches of blocks side by side, but enter their results one after another, in block
// order. A block that uses a fence, or a global atomic or volatile, first waits for that turn. So
// nothing that a launch computes or reports depends on how many cores there are or how they were
// scheduled.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <thread>

#include "handoff.h"
#include "ledger.h"
#include "traffic.h"

namespace sim {

class Core;

struct Dim3 {
  u32 x, y, z;

  u64 count() const { return u64{x} * y * z; }
  Dim3 index_of(u64 linear) const {
    return {u32(linear % x), u32(linear / x % y), u32(linear / x / y)};
  }
};

struct Batch {
  u64 begin, end;
};

class Launch {
 public:
  explicit Launch(Request& request);
  void run();
  void send(Reply& reply);

  // Each returns false once the launch has been stopped.
  bool claim(Batch& batch);
  bool wait_for_turn(u64 block);
  bool has_turn(u64 block) const { return turn_.load(std::memory_order_acquire) == block; }
  // Gives the turn to a later block, or to a parked one if there is none.
  void pass_turn(u64 to);
  // Lets later blocks run while this one, which has the turn, waits for them; rest is the remainder
  // of its batch.
  bool park(Core& core, Batch rest);
  bool can_park() const { return parked_.size() < kMaxParked; }
  void stop();
  bool stopped() const { return stopped_.load(std::memory_order_relaxed); }

  const Module& module;
  void (*const entry)(void* kernel, char* args);
  void* const kernel;
  const Dim3 grid, block;
  const u64 dynamic_shared_bytes;
  // A block that takes more steps, which are basic blocks, is in an endless loop.
  const u64 step_limit;
  const bool counts_traffic;
  const u64 cores;
  Sparse<char> args;

  // These need the turn.
  Reports reports;
  Ledger ledger{module, reports};
  Handoffs handoffs;
  TrafficBySite traffic;
  std::string output;
  u64 printf_bytes = 0, strays = 0;
  // Grows whenever a block does something that another may be waiting for.
  u64 progress = 0;
  // Polls of global memory by any block since then.
  u64 idle_polls = 0;

 private:
  // Two blocks on each of the reference card's multiprocessors.
  static constexpr size_t kMaxParked = 264;

  void add_core();
  void resume_parked_if_last();

  u64 batch_blocks_;
  std::mutex mutex_;
  std::condition_variable changed_;
  u64 unclaimed_ = 0;
  Batch orphaned_{};
  std::atomic<u64> turn_{0};
  std::atomic<bool> stopped_{false};
  std::deque<Core*> parked_;
  Core* resumed_ = nullptr;
  std::deque<std::thread> threads_;
};

}  // namespace sim
