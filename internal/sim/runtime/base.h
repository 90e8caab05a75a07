#pragma once

#include <sys/mman.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

#define SIM_INLINE inline __attribute__((always_inline))
#define SIM_COLD __attribute__((noinline, cold))
#define SIM_RARELY(condition) __builtin_expect(!!(condition), 0)

namespace sim {

using u8 = uint8_t;
using u16 = uint16_t;
using u32 = uint32_t;
using u64 = uint64_t;

constexpr u32 kWarpSize = 32;
constexpr u32 kMaxThreads = 1024;
constexpr u32 kMaxWarps = kMaxThreads / kWarpSize;

// Ends the worker because the machine refuses it something. The Go side shows its last words.
[[noreturn]] inline void die(const char* what) {
  constexpr int kRefused = 4;  // the same value as refusedStatus in worker.go
  perror(what);
  _Exit(kRefused);
}

// Zeroed memory that costs nothing until it is touched.
template <class T>
class Sparse {
 public:
  Sparse() = default;
  Sparse(const Sparse&) = delete;
  Sparse& operator=(const Sparse&) = delete;
  ~Sparse() { reset(0); }

  void reset(size_t count) {
    if (items_) munmap(items_, count_ * sizeof(T));
    items_ = nullptr;
    count_ = count;
    if (count == 0) return;
    void* memory = mmap(nullptr, count * sizeof(T), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) die("map working memory");
    items_ = static_cast<T*>(memory);
  }

  void expect_dense_use() { madvise(items_, count_ * sizeof(T), MADV_HUGEPAGE); }
  T& operator[](size_t index) const { return items_[index]; }
  size_t size() const { return count_; }

 private:
  T* items_ = nullptr;
  size_t count_ = 0;
};

// Iterates over the indices of a mask's set bits.
class Bits {
 public:
  explicit Bits(u32 mask) : mask_(mask) {}
  Bits begin() const { return *this; }
  Bits end() const { return Bits(0); }
  u32 operator*() const { return __builtin_ctz(mask_); }
  void operator++() { mask_ &= mask_ - 1; }
  bool operator!=(const Bits& other) const { return mask_ != other.mask_; }

 private:
  u32 mask_;
};

inline u32 lowest(u32 mask) { return __builtin_ctz(mask); }

struct Span {
  uintptr_t begin = 0, size = 0;

  bool holds(uintptr_t address) const { return address - begin < size; }
  bool holds(uintptr_t address, u64 bytes) const {
    return address - begin < size && bytes <= size - (address - begin);
  }
};

}  // namespace sim
