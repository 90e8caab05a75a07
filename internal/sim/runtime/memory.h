// Sorts an address into global, shared, local or constant memory, and checks its bounds.
#pragma once

#include "race.h"

namespace sim {

template <Kind kind>
SIM_INLINE void Core::access(uintptr_t address, u64 size, u64 width, u32 site) {
  // Not at a read: a struct copy announces its store, then its load, and then does both.
  if (kind != kRead) settle_write();
  if (u64 offset = address - shared_.begin; offset < shared_.size) {
    if (SIM_RARELY(!launch_->module.shared_array(offset, launch_->dynamic_shared_bytes)
                        .holds(offset, size))) {
      return stray(kShared, offset, size, now_.doing(kind, site));
    }
    if (SIM_RARELY(attention_ & kCounting)) trace(kShared, offset, size, width, kind, site);
    touch_shared<kind>(address, size, site);
  } else if (arena::holds(address)) {
    const arena::Slot& slot = arena::slot_of(address);
    if (SIM_RARELY(!slot.live.holds(address, size))) {
      return stray(kGlobal, address, size, now_.doing(kind, site));
    }
    if (SIM_RARELY(attention_ & kCounting)) trace(kGlobal, address, size, width, kind, site);
    touch_global<kind>(address, size, site, slot.tracks_writes);
  } else if (!stack_.holds(address, size)) {
    access_elsewhere<kind>(address, size, width, site);
  }
}

template <Kind kind>
__attribute__((noinline)) void Core::access_elsewhere(uintptr_t address, u64 size, u64 width,
                                                      u32 site) {
  constexpr bool reads = kind == kRead || kind == kVolatileRead;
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
