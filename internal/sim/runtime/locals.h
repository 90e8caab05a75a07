// Finds a local variable that is updated before anything has set it, as in `float sum; sum += x`.
//
// g++ fills every local that has no initialiser with one pattern. Reading that is no finding in
// itself, since kernels do pass unset values to shuffles and carry them in lanes that are masked
// off. It is one when the thread goes on to write the same place.
#pragma once

#include "core.h"

namespace sim {

constexpr u64 kUnsetPattern = 0xfefefefefefefefe;

// Each word of a stack has a record: a stamp, which tells this thread's writes from those of the
// threads that had the stack before, and under that a bit for each half that has been written.
constexpr u32 kBothHalves = 3;

SIM_INLINE u32 Core::local_stamp() const {
  return (block_start_.time() * kMaxThreads + thread_) << 2;
}

SIM_INLINE u32 Core::written_halves(uintptr_t address) const {
  u32 record = stacks_.record(address);
  return (record & ~kBothHalves) == local_stamp() ? record & kBothHalves : 0;
}

SIM_INLINE u32 halves_of(uintptr_t address, u64 size) {
  return size <= 2 ? 1u << (address / 2 % 2) : kBothHalves;
}

template <Kind kind>
SIM_INLINE void Core::access_local(uintptr_t address, u64 size, u32 site) {
  if (kind == kRead) {
    // A single byte has the pattern too often by chance.
    bool is_number = __builtin_constant_p(size) && 2 <= size && size <= 8;
    u64 bits = kUnsetPattern;
    if (is_number) __builtin_memcpy(&bits, reinterpret_cast<void*>(address), size);
    // Real data may have the pattern too, but then the thread has written it.
    if (SIM_RARELY(is_number && bits == kUnsetPattern &&
                   !(written_halves(address) & halves_of(address, size))))
      unset_read_ = {address, now_.doing(kRead, site)};
    return;
  }
  if (SIM_RARELY(unset_read_.address == address)) report_unset_update(site);
  u32 halves = size == 1 || (size == 2 && address % 2 == 0)
                   ? halves_of(address, size) | written_halves(address)
                   : kBothHalves;
  for (uintptr_t word = address & ~3ul; word < address + size; word += 4)
    stacks_.record(word) = local_stamp() | halves;
}

SIM_COLD inline void Core::report_unset_update(u32 site) {
  Access read = std::exchange(unset_read_, {}).access;
  if (read.same_thread(now_) && !(read < block_start_))
    report({kUnsetLocal, {block_, read}, {block_, now_.doing(kWrite, site)}});
}

inline void Core::begin_local(uintptr_t address, u64 size) {
  if (!stack().holds(address, size)) return;
  for (uintptr_t half = (address + 1) & ~1ul; half + 2 <= address + size; half += 2)
    stacks_.record(half) &= ~halves_of(half, 2);
}

}  // namespace sim
