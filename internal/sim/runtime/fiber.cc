#include "fiber.h"

asm(R"(
  .pushsection .text
  .globl warptest_switch
  .hidden warptest_switch
warptest_switch:
  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
  ret
  .popsection
)");

namespace sim {

SIM_COLD void Stacks::grow() {
  constexpr u64 kGuard = 64 << 10, kStride = kGuard + kSize + 4096;
  if (memory_.size() == 0) {
    memory_.reset(kStride * (kMaxThreads + 1));
    records_.reset(memory_.size() / 4);
  }
  u8* base = &memory_[kStride * made_];
  // This fails only once the process is out of mappings; the stack still works.
  mprotect(base, kGuard, PROT_NONE);
  // Tops at one offset in their pages would all compete for the same cache sets.
  u64 stagger = made_++ * 5 % 48 * 64;
  free_.push_back({reinterpret_cast<uintptr_t>(base) + kGuard, kStride - kGuard - stagger});
}

SIM_INLINE Span Stacks::take(void (*body)(), void*& context) {
  if (free_.empty()) grow();
  Span stack = free_.back();
  free_.pop_back();

  constexpr int kSavedRegisters = 6;
  void** top = reinterpret_cast<void**>(stack.begin + stack.size);
  top[-1] = nullptr;
  top[-2] = reinterpret_cast<void*>(body);
  context = top - 2 - kSavedRegisters;
  return stack;
}

}  // namespace sim
