// A compiled .cu file, loaded into the worker.
#pragma once

#include <string>
#include <unordered_set>
#include <vector>

#include "wire.h"

namespace sim {

// The spacing that assembly.go leaves around variables and shared arrays.
constexpr u64 kVariableGap = 4 << 10, kSharedGap = 64 << 10;

struct Variable {
  Span span;
  bool constant;
};

class Module {
 public:
  // Returns null and sets error if the file does not load.
  static Module* load(Request& request, std::string& error);
  ~Module();

  // The variable that address is in or beside, or null.
  const Variable* variable_near(uintptr_t address) const;
  // The calling thread's copy of the shared arrays.
  Span shared_memory() const;
  // The array that an offset into shared_memory() may be in.
  Span shared_array(u64 offset, u64 dynamic_bytes) const {
    const Span& array = shared_arrays_[offset / kSharedGap];
    return {array.begin, array.begin == dynamic_offset_ ? dynamic_bytes : array.size};
  }

  Span image;
  // Offsets in shared memory of flags that g++ adds, which are not the kernel's to answer for.
  std::unordered_set<u64> guards;

 private:
  int fd_ = -1;
  void* library_ = nullptr;
  std::vector<Variable> variables_;  // by address
  std::vector<Span> shared_arrays_;  // one for each kSharedGap bytes
  u64 shared_bytes_ = 0, dynamic_offset_ = 0;
};

}  // namespace sim
