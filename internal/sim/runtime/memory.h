// Sorts an address into global, shared, local or constant memory, and checks its bounds.
#pragma once

#include "locals.h"
#include "race.h"

namespace sim {

template <Kind kind>
SIM_INLINE void Core::access(uintptr_t address, u64 size, u64 width, u32 site) {
  bool is_word = __builtin_constant_p(size) && size == 4;
  if (arena::holds(address)) {
    is_word ? access_global<kind, 4>(address, size, width, site)
            : access_global<kind, 0>(address, size, width, site);
  } else if (shared_.holds(address)) {
    is_word ? access_shared<kind, 4>(address, size, width, site)
            : access_shared<kind, 0>(address, size, width, site);
  } else if (stack().holds(address, size)) {
    access_local<kind>(address, size, site);
  } else {
    access_elsewhere<kind>(address, size, width, site);
  }
}

// A pending write is settled at the next access that is not a read: a struct copy announces its
// store, then its load, and then does both. kSize is the size if it is known, or else 0.
template <Kind kind, u64 kSize>
__attribute__((noinline)) void Core::access_shared(uintptr_t address, u64 size, u64 width,
                                                   u32 site) {
  if (kSize) size = width = kSize;
  if (kind != kRead) settle_write();
  u64 offset = address - shared_.begin;
  Span array = launch_->module.shared_array(offset, launch_->dynamic_shared_bytes);
  if (SIM_RARELY(!array.holds(offset, size)))
    return stray(kShared, offset, size, now_.doing(kind, site));
  if (SIM_RARELY(attention_ & kCounting)) trace(kShared, offset, size, width, kind, site);
  touch_shared<kind>(address, size, site);
}

template <Kind kind, u64 kSize>
__attribute__((noinline)) void Core::access_global(uintptr_t address, u64 size, u64 width,
                                                   u32 site) {
  if (kSize) size = width = kSize;
  if (kind != kRead) settle_write();
  const arena::Slot& slot = arena::slot_of(address);
  if (SIM_RARELY(!slot.live.holds(address, size)))
    return stray(kGlobal, address, size, now_.doing(kind, site));
  if (SIM_RARELY(attention_ & kCounting)) trace(kGlobal, address, size, width, kind, site);
  touch_global<kind>(address, size, site, slot.tracks_writes);
}

template <Kind kind>
__attribute__((noinline)) void Core::access_elsewhere(uintptr_t address, u64 size, u64 width,
                                                      u32 site) {
  constexpr bool reads = kind == kRead || kind == kVolatileRead;
  if (kind != kRead) settle_write();
  Access access = now_.doing(kind, site);
  if (const Variable* variable = launch_->module.variable_near(address)) {
    bool inside = variable->span.holds(address, size);
    if (inside && !variable->constant) {
      if (attention_ & kCounting) trace(kGlobal, address, size, width, kind, site);
      return touch_global<kind>(address, size, site, false);
    }
    if (reads) return inside ? void() : stray(kGlobal, address, size, access);
  } else if (reads && (image_.holds(address, size) || is_launch_data(address, size))) {
    return;  // A string literal, an initialiser, an argument or threadIdx.
  }
  fail({kBadAddress, {block_, access}, {}, kGlobal, address, size});
}

}  // namespace sim
