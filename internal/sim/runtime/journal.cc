#include "core.h"

namespace sim {

Region& Core::region_of(uintptr_t address) {
  for (Region* region : regions_) {
    if (region->span.holds(address)) return *region;
  }
  constexpr size_t kRemembered = 16;
  if (regions_.size() == kRemembered) regions_.clear();
  return *regions_.emplace_back(&launch_->ledger.region_of(address));
}

SIM_INLINE Use Core::use_of(const Cell& cell) const {
  auto of_this_block = [&](Access access) { return access < block_start_ ? Access{} : access; };
  Use use{block_, of_this_block(cell.write),
          of_this_block(cell.atomic < block_start_ ? cell.others[0] : cell.atomic)};
  // Times matter only to a block that may publish. Without them, more words share a use.
  if (!ordering_ && !parked_once_)
    use.write = use.write.timeless(), use.other = use.other.timeless();
  return use;
}

SIM_INLINE void Core::journal_line(const Use& use, u32 bytes, u32 step, u32 word, u32 value) {
  Use shared{block_, use.write.by(0), use.other.by(0)};
  u32& index =
      recent_uses_[(shared.write.bits * 31 + shared.other.bits) * 0x9e3779b97f4a7c15 >> 58];
  std::vector<Use>& uses = journal_.uses;
  if (index >= uses.size() || memcmp(&uses[index], &shared, sizeof shared) != 0) {
    index = uses.size();
    uses.push_back(shared);
  }
  journal_.lines.push_back(
      {{index + 1, use.write.thread(), use.other.thread(), bytes, step}, value, word});
}

// Bytes and halves usually belong to one thread or to consecutive ones, which one line can say.
void Core::journal_bytes(const Cell* cells, u32 word, u32 value) {
  Use uses[4];
  for (u32 i = 0; i < 4; i++) uses[i] = use_of(cells[i]);
  auto shifted = [](Access access, u32 threads) {
    return access ? access.by((access.thread() + threads) % kMaxThreads) : access;
  };
  for (u32 step = 0; step <= 2 && (uses[0].write || uses[0].other); step++) {
    bool regular = true;
    for (u32 i = 1; i < 4; i++) {
      regular &= uses[i].write.bits == shifted(uses[0].write, i >> step).bits &&
                 uses[i].other.bits == shifted(uses[0].other, i >> step).bits;
    }
    if (regular) return journal_line(uses[0], 0xf, step, word, value);
  }
  for (u32 i = 0; i < 4; i++) {
    if (uses[i].write || uses[i].other) journal_line(uses[i], 1 << i, 2, word, value);
  }
}

void Core::write_journal() {
  for (size_t i = 0; i < footprint_.size(); i++) {
    const Chunk& chunk = footprint_[i];
    size_t first_line = journal_.lines.size();
    bool writes = false;
    for (u32 word : Bits(chunk.touched)) {
      const Cell& cell = chunk.cells[word];
      if (byte_cells_.is_split(cell)) {
        journal_bytes(byte_cells_.of(cell), word, chunk.values[word]);
      } else {
        writes |= !(cell.write < block_start_);
        journal_line(use_of(cell), 0xf, 2, word, chunk.values[word]);
      }
    }
    uintptr_t first = chunk.address + 4 * lowest(chunk.touched);
    Region& region = region_of(first);
    journal_.pages.push_back({&region, chunk.address, u32(journal_.lines.size() - first_line)});

    // Take the ledger's page faults now, while other cores can still work.
    u64 index = (first - region.span.begin) / 4;
    __atomic_fetch_or(&region.entries[index].use, 0, __ATOMIC_RELAXED);
    if (writes) __atomic_fetch_or(&region.values[index], 0, __ATOMIC_RELAXED);
  }
}

}  // namespace sim
