// The path that every shared and global access takes. The rare cases are in race.cc.
#pragma once

#include "core.h"

namespace sim {

SIM_INLINE void Core::settle_write() {
  if (!(attention_ & kWritePending)) return;
  attention_ &= ~kWritePending;
  if (pending_value_ && rewrites_.empty()) {
    memcpy(pending_value_, reinterpret_cast<void*>(pending_write_.begin), 4);
  } else {
    settle_slowly();
  }
}

// Checks and records an access to the given bytes. Returns those that the block had not written.
template <Kind kind>
SIM_INLINE u32 Core::touch(Cell& cell, Access access, Place place, u32 bytes) {
  auto may_race = [&](Access earlier) {
    return SIM_RARELY(!(earlier < barrier_passed_) && !earlier.same_thread(access) &&
                      conflict(earlier.kind(), kind));
  };
  if (may_race(cell.write)) {
    check_pair(cell.write, access, place, bytes);
    // If both store one value that is no race, but a later read would race with either.
    if (kind == kWrite && !synced_in_warp(cell.write)) cell.others[1] = cell.write;
  }
  if (may_race(cell.others[0])) check_pair(cell.others[0], access, place, bytes);
  if (may_race(cell.others[1])) check_pair(cell.others[1], access, place, bytes);

  if (kind == kWrite) {
    cell.write = access;
    return 0;
  }
  if (cell.others[0] < barrier_passed_ || cell.others[0].same_thread_and_kind(access)) {
    cell.others[0] = access;
  } else {
    keep_among_others(cell, access);
  }
  bool written = !(cell.write < block_start_ && cell.atomic < block_start_);
  if (kind == kAtomic) cell.atomic = access;
  return written ? 0 : bytes;
}

template <Kind kind>
__attribute__((noinline)) u32 Core::touch_bytes(Cell& word, Access access, Place place, u32 bytes) {
  if (!byte_cells_.is_split(word)) byte_cells_.split(word);
  u32 unwritten = 0;
  for (u32 i : Bits(bytes))
    unwritten |= touch<kind>(byte_cells_.of(word)[i], access, place, 1 << i);
  return unwritten;
}

template <Kind kind>
SIM_INLINE u32 Core::touch_word(Cell& word, Access access, Place place, u32 bytes) {
  if (SIM_RARELY(bytes != 0xf || byte_cells_.is_split(word))) {
    return touch_bytes<kind>(word, access, place, bytes);
  }
  return touch<kind>(word, access, place, 0xf);
}

// Most words of global memory are touched once. Whatever their cell holds is stale.
template <Kind kind>
SIM_INLINE u32 touch_first(Cell& cell, Access access) {
  (kind == kWrite ? cell.write : cell.others[0]) = access;
  if (kind == kAtomic) cell.atomic = access;
  return kind == kWrite ? 0 : 0xf;
}

// Calls visit with each word that a span overlaps and the mask of its bytes that do.
template <class Visit>
SIM_INLINE void for_each_word(uintptr_t address, u64 size, Visit visit) {
  if (__builtin_constant_p(size) && size == 4 && !SIM_RARELY(address % 4))
    return visit(address, 0xf);
  uintptr_t end = address + size;
  for (uintptr_t word = address & ~uintptr_t{3}; word < end; word += 4) {
    u32 bytes = word < address ? 0xf << (address - word) & 0xf : 0xf;
    visit(word, word + 4 > end ? bytes & 0xf >> (word + 4 - end) : bytes);
  }
}

template <Kind kind>
SIM_INLINE void Core::touch_shared(uintptr_t address, u64 size, u32 site) {
  Access access = now_.doing(kind, site);
  for_each_word(address, size, [&](uintptr_t word, u32 bytes) __attribute__((always_inline)) {
    Place place{kShared, word};
    u32 unwritten =
        touch_word<kind>(shared_cells_[(word - shared_.begin) / 4], access, place, bytes);
    if (SIM_RARELY(unwritten)) suspect_unwritten(place, unwritten, access, {address, size});
  });
}

template <Kind kind>
SIM_INLINE void Core::touch_global(uintptr_t address, u64 size, u32 site, bool tracks_writes) {
  Access access = now_.doing(kind, site);
  for_each_word(address, size, [&](uintptr_t word, u32 bytes) __attribute__((always_inline)) {
    Place place{kGlobal, word};
    Chunk& chunk = footprint_.at(word);
    u32 index = word / 4 % Chunk::kWords;
    Cell& cell = chunk.cells[index];
    bool is_first = bytes == 0xf && !(chunk.touched >> index & 1);
    chunk.touched |= 1u << index;
    u32 unwritten =
        is_first ? touch_first<kind>(cell, access) : touch_word<kind>(cell, access, place, bytes);
    if (SIM_RARELY(checks_ledger_)) check_earlier_blocks(word, bytes, access);
    if (kind == kWrite) {
      pending_value_ = size == 4 && bytes == 0xf ? &chunk.values[index] : nullptr;
    } else if (tracks_writes && SIM_RARELY(unwritten &= ~arena::written_in_word(word))) {
      suspect_unwritten(place, unwritten, access, {address, size});
    }
  });
  if (kind == kWrite) {
    pending_write_ = {address, size};
    attention_ |= kWritePending;
    call_at_next_step();  // before another core can overwrite the value
  }
}

}  // namespace sim
