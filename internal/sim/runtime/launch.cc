#include "launch.h"

#include <algorithm>

#include "core.h"

namespace sim {

template <class T>
static T pointer_from(Request& request) {
  return reinterpret_cast<T>(request.word());
}

static Dim3 dim3_from(Request& request) {
  return {u32(request.word()), u32(request.word()), u32(request.word())};
}

Launch::Launch(Request& request)
    : module(*pointer_from<Module*>(request)),
      entry(pointer_from<void (*)(void*, char*)>(request)),
      kernel(pointer_from<void*>(request)),
      grid(dim3_from(request)),
      block(dim3_from(request)),
      dynamic_shared_bytes(request.word()),
      step_limit(request.word()),
      counts_traffic(request.word()),
      cores(request.word()) {
  std::string_view packed = request.text();
  args.reset(packed.size() + 1);
  memcpy(&args[0], packed.data(), packed.size());

  // Long enough to be worth a hand-over, short enough for its journal to stay in cache.
  constexpr u64 kBatchThreads = 8192;
  batch_blocks_ = std::max<u64>(kBatchThreads / block.count(), 1);
}

void Launch::run() {
  u64 batches = (grid.count() + batch_blocks_ - 1) / batch_blocks_;
  {
    std::lock_guard lock(mutex_);
    for (u64 i = 1; i < std::min(cores, batches); i++) add_core();
  }
  Core::serve(*this);
  for (std::unique_lock lock(mutex_); !threads_.empty(); lock.lock()) {
    std::thread thread = std::move(threads_.front());
    threads_.pop_front();
    lock.unlock();
    thread.join();
  }
}

void Launch::add_core() {
  threads_.emplace_back([this] { Core::serve(*this); });
}

bool Launch::claim(Batch& batch) {
  std::lock_guard lock(mutex_);
  if (orphaned_.begin < orphaned_.end) {
    batch = std::exchange(orphaned_, {});
  } else {
    batch = {unclaimed_, std::min(unclaimed_ + batch_blocks_, grid.count())};
    unclaimed_ = batch.end;
  }
  return batch.begin < batch.end && !stopped();
}

bool Launch::wait_for_turn(u64 block) {
  // The turn usually comes sooner than a sleeping thread would wake.
  for (int spins = 0; spins < 2000 && !has_turn(block); spins++) __builtin_ia32_pause();
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return has_turn(block) || stopped(); });
  return !stopped();
}

void Launch::pass_turn(u64 to) {
  std::lock_guard lock(mutex_);
  turn_ = std::max<u64>(turn_, to);
  resume_parked_if_last();
  changed_.notify_all();
}

void Launch::resume_parked_if_last() {
  if (turn_ < grid.count() || parked_.empty()) return;
  resumed_ = parked_.front();
  parked_.pop_front();
}

bool Launch::park(Core& core, Batch rest) {
  std::unique_lock lock(mutex_);
  orphaned_ = rest;
  turn_ = std::max<u64>(turn_, rest.begin);
  if (turn_ < grid.count()) add_core();
  parked_.push_back(&core);
  resumed_ = nullptr;
  resume_parked_if_last();
  changed_.notify_all();
  changed_.wait(lock, [&] { return resumed_ == &core || stopped(); });
  return !stopped();
}

void Launch::stop() {
  std::lock_guard lock(mutex_);
  stopped_ = true;
  changed_.notify_all();
}

void Launch::send(Reply& reply) {
  reply.text(output);
  reports.send(reply);
  reply.word(traffic.size());
  for (const auto& [site, counts] : traffic) {
    reply.word(site);
    for (const u64* count :
         {counts.global_requests, counts.global_sectors, counts.shared_conflicts}) {
      reply.word(count[kLoadOp]);
      reply.word(count[kStoreOp]);
    }
    reply.word(counts.global_requests[kAtomicOp]);
    reply.word(counts.global_sectors[kAtomicOp]);
  }
}

}  // namespace sim
