#include "core.h"

#include <signal.h>

#include "race.h"

__thread sim::Dim3 threadIdx, blockIdx, blockDim, gridDim;
__thread long warptest_countdown;

namespace sim {

__thread Core* Core::running;

// Cores outlive launches: their stacks and shadows are costly to fault in.
class CorePool {
 public:
  std::unique_ptr<Core> take() {
    std::lock_guard lock(mutex_);
    if (idle_.empty()) return std::make_unique<Core>();
    auto core = std::move(idle_.back());
    idle_.pop_back();
    return core;
  }

  void give_back(std::unique_ptr<Core> core, size_t keep) {
    std::lock_guard lock(mutex_);
    if (idle_.size() < keep) idle_.push_back(std::move(core));
  }

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<Core>> idle_;
};

void Core::serve(Launch& launch) {
  static CorePool pool;
  std::unique_ptr<Core> core = pool.take();
  core->begin_launch(launch);
  while (launch.claim(core->batch_) && core->run_batch()) {
  }
  core->enter_deferred(true);
  stack_t none{.ss_flags = SS_DISABLE};
  sigaltstack(&none, nullptr);
  constexpr size_t kLargeFootprint = 1 << 14;
  if (!core->failed_ && core->footprint_.capacity() < kLargeFootprint) {
    pool.give_back(std::move(core), launch.cores);
  }
}

void Core::begin_launch(Launch& launch) {
  launch_ = &launch;
  image_ = launch.module.image;
  shared_ = launch.module.shared_memory();
  blockDim = launch.block;
  gridDim = launch.grid;
  attention_ = launch.counts_traffic ? kCounting : 0;
  warp_count_ = (launch.block.count() + kWarpSize - 1) / kWarpSize;
  if (shared_cells_.size() < shared_.size / 4) shared_cells_.reset(shared_.size / 4);
  for (u32 i = 0; i < launch.block.count(); i++) indices_[i] = launch.block.index_of(i);
  results_.reports = {};
  regions_.clear();

  if (signal_stack_.size() == 0) signal_stack_.reset(256 << 10);
  stack_t stack{.ss_sp = &signal_stack_[0], .ss_size = signal_stack_.size()};
  sigaltstack(&stack, nullptr);
}

bool Core::run_batch() {
  constexpr size_t kLongJournal = 1 << 20;
  has_turn_ = false;
  for (block_ = batch_.begin; block_ < batch_.end && !failed_; block_++) {
    run_block();
    if (!failed_) write_journal();
    footprint_.clear();
    enter_deferred(false);
    if (has_turn_ || results_.journal.lines.size() > kLongJournal) {
      failed_ |= !wait_for_turn();
      if (!launch_->stopped()) enter_results();
    }
  }
  constexpr size_t kMostDeferred = 4;
  if (!has_turn_ && !failed_ && !launch_->has_turn(batch_.begin) &&
      deferred_.size() < kMostDeferred) {
    deferred_.emplace_back(batch_, std::exchange(results_, {.journal = std::move(spare_journal_)}));
  } else if (wait_for_turn() && !launch_->stopped()) {
    finish_turn(batch_.end);
  } else {
    failed_ = true;
  }
  return !failed_;
}

void Core::run_block() {
  Watchdog::note_life();
  if (clock_ > Access::kLastTime / 4) {
    // Before the clock can wrap, forget everything that carries a time.
    clock_ = 0;
    shared_cells_.reset(shared_cells_.size());
    footprint_ = {};
    for (Warp& warp : warps_) warp = {};
  }
  block_start_ = barrier_passed_ = Access::at(++clock_);
  byte_cells_.begin_block(block_start_);
  blockIdx = launch_->grid.index_of(block_);
  ordering_ = checks_ledger_ = parked_once_ = polls_global_ = false;
  begin_threads();

  threads_[0].stack = stacks_.take(fiber_main, contexts_[0]);
  become(0);
  running = this;
  warptest_switch(&host_context_, contexts_[0]);
  running = nullptr;
}

void Core::leave_block() {
  void* abandoned;
  warptest_switch(&abandoned, host_context_);
  __builtin_unreachable();
}

bool Core::wait_for_turn() {
  enter_deferred(true);
  if (!has_turn_) has_turn_ = launch_->wait_for_turn(batch_.begin);
  return has_turn_;
}

void Core::enter_deferred(bool wait) {
  for (; !deferred_.empty(); deferred_.pop_front()) {
    auto& [batch, results] = deferred_.front();
    if (!wait && !launch_->has_turn(batch.begin)) return;
    if (!launch_->wait_for_turn(batch.begin)) {
      failed_ = true;
      return;
    }
    bool failed_since = std::exchange(failed_, false);
    std::swap(results_, results);
    finish_turn(batch.end);
    std::swap(results_, results);
    spare_journal_ = std::move(results.journal);
    failed_ |= failed_since;
  }
}

void Core::finish_turn(u64 next_block) {
  enter_results();
  launch_->progress++;
  failed_ ? launch_->stop() : launch_->pass_turn(next_block);
}

void Core::take_turn() {
  if (has_turn_) return;
  settle_write();
  if (wait_for_turn()) enter_results();
  if (!has_turn_) failed_ = true;
  if (failed_) leave_block();
}

void Core::enter_results() {
  // Past this many, stray writes could fill the host's memory.
  constexpr u64 kMaxStrays = 1 << 16;
  check_unwritten();
  launch_->strays += std::exchange(results_.strays, 0);
  if (launch_->strays > kMaxStrays && !failed_) {
    failed_ = true;
    results_.reports.add({.problem = kTooManyStrays, .fatal = true});
  }
  results_.reports.move_to(launch_->reports);
  checks_ledger_ ? launch_->ledger.record(results_.journal)
                 : launch_->ledger.check_and_record(results_.journal);
  results_.journal.clear();
  for (const auto& [site, counts] : results_.traffic) launch_->traffic[site] += counts;
  results_.traffic.clear();
  enter_output();
}

// What the reference card's driver holds between two waits.
constexpr u64 kPrintfBufferBytes = 8650752;

void Core::print(std::string_view text, u64 buffer_bytes, u32 site) {
  if (results_.printf_bytes == 0) results_.first_printer = report_at(kPrintfOverflow, site).actor;
  results_.printf_bytes += buffer_bytes;
  if (results_.printf_bytes <= kPrintfBufferBytes) results_.output += text;
}

void Core::enter_output() {
  bool had_room = launch_->printf_bytes <= kPrintfBufferBytes;
  launch_->printf_bytes += std::exchange(results_.printf_bytes, 0);
  if (had_room) launch_->output += results_.output;
  if (had_room && launch_->printf_bytes > kPrintfBufferBytes) {
    launch_->reports.add(
        {.problem = kPrintfOverflow, .actor = results_.first_printer, .value = kPrintfBufferBytes});
  }
  results_.output.clear();
}

void Core::park() {
  // Other blocks must see what this one has done, and it will have to look at the ledger again.
  parked_once_ = true;
  settle_write();
  write_journal();
  enter_results();
  footprint_.forget();
  if (failed_) leave_block();
  Batch rest{block_ + 1, std::exchange(batch_.end, block_ + 1)};
  if (!launch_->park(*this, rest)) {
    failed_ = true;
    leave_block();
  }
}

void Core::fail(Report report) {
  report.fatal = failed_ = true;
  results_.reports.add(report);
  leave_block();
}

void Core::crash(uintptr_t code, const char* cause) {
  // A site is a return address, so it is one past the code it stands for.
  Report report = report_at(kCrash, image_.holds(code) ? code + 1 - image_.begin : 0);
  report.text = cause;
  fail(report);
}

}  // namespace sim
