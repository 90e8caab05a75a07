#include "memory.h"

namespace sim {

static u64 load_bits(uintptr_t address, u64 size) {
  u64 bits = 0;
  memcpy(&bits, reinterpret_cast<void*>(address), size);
  return bits;
}

u64 Core::begin_atomic(uintptr_t address, u64 size, bool can_merge, u32 site) {
  if (address % size != 0) {
    Report misaligned = report_at(kMisaligned, site, kAtomic);
    misaligned.value = size;
    locate(misaligned, address);
    fail(misaligned);
  }
  if (is_global(address)) take_turn();
  learn(address);
  can_merge_atomic_ = can_merge;
  access<kAtomic>(address, size, size, site);
  inside_atomic_ = true;
  return load_bits(address, size);
}

void Core::end_atomic(uintptr_t address, u64 size, u64 bits, u32 site) {
  inside_atomic_ = false;
  bool changes = memcmp(reinterpret_cast<void*>(address), &bits, size) != 0;
  memcpy(reinterpret_cast<void*>(address), &bits, size);
  publish(address, changes);
  changes ? note_change(address) : poll(address, site);
}

// A compare-and-swap loop usually starts from a plain read. If that was stale, the swap fails.
void Core::note_guess(uintptr_t address) {
  const Cell* cell = nullptr;
  if (shared_.holds(address)) {
    cell = &shared_cells_[(address - shared_.begin) / 4];
  } else if (const Chunk* chunk = footprint_.touched_at(address)) {
    cell = &chunk->cells[address / 4 % Chunk::kWords];
  }
  if (!cell) return;
  if (byte_cells_.is_split(*cell)) cell = &byte_cells_.of(*cell)[address % 4];
  for (Access read : cell->others) {
    if (!(read < block_start_) && read.same_thread_and_kind(now_.doing(kRead, 0)))
      results_.reports.add_guess(read.site());
  }
}

// A volatile store after a fence raises a flag, as an atomic would. Without the fence it is a plain
// store, so that code which leans on volatile alone is still reported.
void Core::access_volatile(uintptr_t address, u64 size, bool is_write, u32 site) {
  if (stack().holds(address, size)) {
    return is_write ? access_local<kWrite>(address, size, site) : void();
  }
  if (is_global(address)) take_turn();
  if (!is_write) {
    poll(address, site);
    learn(address);
    return access<kVolatileRead>(address, size, size, site);
  }
  yield(site);
  note_change(address);
  if (!ordering_ || !(orders_[thread_].fenced_block || fenced_barrier_[0])) {
    return access<kWrite>(address, size, size, site);
  }
  storing_flag_ = true;
  access<kAtomic>(address, size, size, site);
  storing_flag_ = false;
  publish(address, true);
}

void Core::note_change(uintptr_t flag) { (is_global(flag) ? launch_->progress : progress_)++; }

void Core::begin_ordering() {
  if (ordering_) return;
  take_turn();
  ordering_ = true;
  orders_.assign(launch_->block.count(), {});
  block_knows_ = 0;
  for (int scope : {0, 1}) fenced_since_barrier_[scope] = false, fenced_barrier_[scope] = 0;
  thread_search_.forget();
  block_search_.forget();
}

void Core::fence(bool whole_device) {
  begin_ordering();
  tick_clock();
  Coverage coverage{clock_, warp().synced_at, barrier_passed_.time()};
  orders_[thread_].fenced_block = coverage;
  fenced_since_barrier_[0] = true;
  if (!whole_device) return;
  orders_[thread_].fenced_device = coverage;
  fenced_since_barrier_[1] = true;
}

// Each block has its own shared memory at the same addresses.
u64 Core::flag_key(uintptr_t flag) const {
  return shared_.holds(flag) ? u64{1} << 63 | block_ << 28 | (flag - shared_.begin) : flag;
}

void Core::publish(uintptr_t flag, bool changes) {
  if (!ordering_) return;
  ThreadOrder& order = orders_[thread_];
  Publication publication{block_, thread_, order.fenced_block, order.fenced_device, now_.time()};
  // "Every thread fences, a barrier, one thread raises the flag" publishes for all of them.
  publication.in_block.block = std::max(publication.in_block.block, fenced_barrier_[0]);
  publication.in_device.block = std::max(publication.in_device.block, fenced_barrier_[1]);
  if (!publication.in_block) return;
  // Polling says nothing new, and would grow the graph without end.
  u32 time = std::max(publication.in_block.thread, publication.in_block.block);
  if (!changes && order.flag == flag && order.published_at == time) return;
  order.flag = flag;
  order.published_at = time;
  Handoffs& handoffs = launch_->handoffs;
  handoffs.publish(flag_key(flag), publication, handoffs.join(order.knows, block_knows_));
  tick_clock();  // or the thread's next atomic would pass for this one
}

void Core::learn(uintptr_t flag) {
  // Without the turn the block has not fenced, so none of its shared flags carries anything.
  if (!has_turn_ || launch_->handoffs.empty()) return;
  Knowledge news = launch_->handoffs.at(flag_key(flag));
  if (!news) return;
  begin_ordering();
  ThreadOrder& order = orders_[thread_];
  if (std::exchange(order.last_learnt, news) == news) return;
  if (!checks_ledger_ && is_global(flag)) {
    // From here on a race depends on what each thread knows, so accesses are checked as they
    // happen.
    settle_write();
    write_journal();
    launch_->ledger.check(results_.journal);
    results_.journal.clear();
    checks_ledger_ = true;
  }
  order.knows = launch_->handoffs.join(order.knows, news);
}

Knowledge Core::pooled_knowledge(u32 first_thread, u32 lanes) {
  Knowledge pooled = 0, previous = 0;
  for (u32 lane : Bits(lanes)) {
    Knowledge knows = orders_[first_thread + lane].knows;
    if (std::exchange(previous, knows) != knows) pooled = launch_->handoffs.join(pooled, knows);
  }
  return pooled;
}

void Core::order_at_barrier() {
  for (int scope : {0, 1}) {
    if (std::exchange(fenced_since_barrier_[scope], false)) fenced_barrier_[scope] = clock_;
  }
  for (ThreadOrder& order : orders_) {
    block_knows_ = launch_->handoffs.join(block_knows_, std::exchange(order.knows, 0));
  }
}

bool Core::handed_off(const Actor& earlier) {
  return block_search_.finds(launch_->handoffs, block_knows_, earlier, block_) ||
         thread_search_.finds(launch_->handoffs, orders_[thread_].knows, earlier, block_);
}

}  // namespace sim
