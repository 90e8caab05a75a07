// Device memory: one sparse file that the test process maps too. arena.go owns the layout.
#pragma once

#include "base.h"

namespace sim::arena {

constexpr uintptr_t kBase = 3ull << 44;
constexpr u64 kSlotShift = 30, kSlots = 1 << 15, kSize = kSlots << kSlotShift;
// After the slots comes a bit for each of their bytes, set once it has been written.
constexpr u64 kFileSize = kSize + kSize / 8;

// Slot 0 holds this for every slot.
struct Slot {
  Span live;
  u64 tracks_writes;
};

inline bool holds(uintptr_t address) {
  return address - (kBase + (1ull << kSlotShift)) < kSize - (1ull << kSlotShift);
}

inline const Slot& slot_of(uintptr_t address) {
  return reinterpret_cast<const Slot*>(kBase)[(address - kBase) >> kSlotShift];
}

inline u8* written_bits(uintptr_t address) {
  return reinterpret_cast<u8*>(kBase + kSize + (address - kBase) / 8);
}

// Bit i is whether byte i of the word at address has been written.
inline u32 written_in_word(uintptr_t address) {
  return __atomic_load_n(written_bits(address), __ATOMIC_RELAXED) >> (address & 4) & 0xf;
}

// Only the block whose turn it is may call this.
inline void mark_written(uintptr_t address, u32 bytes) {
  u8* bits = written_bits(address);
  __atomic_store_n(bits, *bits | bytes << (address & 4), __ATOMIC_RELAXED);
}

}  // namespace sim::arena
