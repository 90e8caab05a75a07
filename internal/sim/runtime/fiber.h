// Stacks for CUDA threads that have to wait.
#pragma once

#include <vector>

#include "base.h"

// Saves the caller's registers at *from and resumes the context to.
extern "C" void warptest_switch(void** from, void* to);

namespace sim {

class Stacks {
 public:
  // CUDA allows a thread 512 KiB of local memory.
  static constexpr u64 kSize = 640 << 10;

  // Returns a stack, and in context what starts body on it.
  SIM_INLINE Span take(void (*body)(), void*& context);
  void give_back(Span stack) { free_.push_back(stack); }
  // A record for each word of every stack, which locals.h keeps.
  u32& record(uintptr_t address) const {
    return records_[(address - reinterpret_cast<uintptr_t>(&memory_[0])) / 4];
  }

 private:
  void grow();

  Sparse<u8> memory_;
  Sparse<u32> records_;
  u64 made_ = 0;
  std::vector<Span> free_;
};

}  // namespace sim
