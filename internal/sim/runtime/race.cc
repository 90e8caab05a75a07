#include "race.h"

namespace sim {

bool Core::synced_in_warp(Access earlier) const {
  if (earlier.warp() != thread_ / kWarpSize) return false;
  const Warp& warp = warps_[earlier.warp()];
  return earlier.time() < warp.synced_at ||
         earlier.time() < warp.seen[thread_ % kWarpSize][earlier.thread() % kWarpSize];
}

// The first place is taken by another thread since the last barrier.
void Core::keep_among_others(Cell& cell, Access access) {
  auto& [first, second] = cell.others;
  auto superseded = [&](Access earlier) {
    return earlier.kind() == access.kind() &&
           (earlier.same_thread(access) || synced_in_warp(earlier));
  };
  if (second < barrier_passed_ || superseded(second)) {
    second = access;
  } else if (superseded(first)) {
    first = access;
  } else if (second.kind() == first.kind() &&
             (access.kind() != first.kind() || second.warp() == first.warp())) {
    // The more the two differ, the fewer later accesses are safe against both.
    second = access;
  }
}

static Problem race_between(const Actor& a, const Actor& b) {
  return a.block == b.block && a.access.warp() == b.access.warp() ? kWarpRace : kRace;
}

void Core::check_pair(Access earlier, Access access, Place place, u32 bytes) {
  Actor actor{block_, earlier};
  if (synced_in_warp(earlier)) return;
  for (u32 i : Bits(bytes)) {
    Place byte{place.space, place.address + i};
    if (!suspect_race(actor, access, byte, *reinterpret_cast<u8*>(byte.address))) return;
  }
}

void Core::check_earlier_blocks(uintptr_t word, u32 bytes, Access access) {
  Region& region = region_of(word + lowest(bytes));
  for (u32 i : Bits(bytes)) {
    launch_->ledger.for_each_earlier(region, word + i, [&](const Actor& earlier, u8 value) {
      if (earlier.block == block_ || !conflict(earlier.access.kind(), access.kind())) return;
      suspect_race(earlier, access, {kGlobal, word + i}, value);
    });
  }
}

// Returns whether the verdict waits on the value being written, which may differ in the next byte.
bool Core::suspect_race(const Actor& earlier, Access access, Place place, u8 earlier_value) {
  Actor actor{block_, access};
  Problem problem = race_between(actor, earlier);
  if (results_.reports.has(problem, access, earlier.access) || (ordering_ && handed_off(earlier)))
    return false;
  if (access.kind() == kWrite && earlier.access.kind() == kWrite) {
    if (place.space == kShared) pending_write_ = {};
    rewrites_.push_back({actor, earlier, place, earlier_value});
    attention_ |= kWritePending;
    return true;
  }
  report({problem, actor, earlier, place.space, reported_address(place)});
  return false;
}

void Core::settle_slowly() {
  for (const Rewrite& rewrite : rewrites_) {
    if (*reinterpret_cast<u8*>(rewrite.place.address) == rewrite.earlier_value) continue;
    report({race_between(rewrite.actor, rewrite.earlier), rewrite.actor, rewrite.earlier,
            rewrite.place.space, reported_address(rewrite.place)});
  }
  rewrites_.clear();
  for_each_word(pending_write_.begin, pending_write_.size, [&](uintptr_t word, u32 bytes) {
    auto* value = reinterpret_cast<u8*>(&footprint_.at(word).values[word / 4 % Chunk::kWords]);
    for (u32 i : Bits(bytes)) value[i] = reinterpret_cast<u8*>(word)[i];
  });
}

void Core::suspect_unwritten(Place word, u32 bytes, Access access, Span whole) {
  // A copied struct may have padding, but not at its start nor at a multiple of its alignment.
  if (whole.size > 4) {
    u64 alignment = whole.size > 8 ? 8 : 4;
    for (u32 i : Bits(bytes)) {
      if ((word.address + i - whole.begin) % alignment != 0) bytes &= ~(1u << i);
    }
  }
  if (!bytes || storing_flag_ || results_.reports.has(kUnwritten, access)) return;
  if (word.space == kShared) {
    return report(
        {kUnwritten, {block_, access}, {}, kShared, reported_address(word) + lowest(bytes)});
  }
  // An earlier block that has not had its turn may yet turn out to have written it.
  constexpr size_t kMostDeferred = 1 << 14;
  results_.unwritten_reads.push_back({{block_, access}, word.address, bytes});
  if (results_.unwritten_reads.size() > kMostDeferred) take_turn();
  if (has_turn_) check_unwritten();
}

void Core::check_unwritten() {
  for (const UnwrittenRead& read : results_.unwritten_reads) {
    if (u32 bytes = read.bytes & ~arena::written_in_word(read.word)) {
      report({kUnwritten, read.actor, {}, kGlobal, read.word + lowest(bytes)});
    }
  }
  results_.unwritten_reads.clear();
}

}  // namespace sim
