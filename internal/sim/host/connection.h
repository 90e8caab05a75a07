// A program's line to the simulator, which runs in warptest's process. server.go is the other end.
#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <mutex>
#include <string>
#include <string_view>

#include "warptest/launch.h"

namespace warptest {

// The same values as hostCommand in server.go.
enum Command : uint64_t {
  kHello,
  kLoad,
  kAllocate,
  kFree,
  kLocate,
  kWrite,
  kRead,
  kCopy,
  kFill,
  kVariable,
  kLaunch,
  kReport,
  kUsage,
  kReset,
  kReturn
};

// Words and strings, written in order and then read in order.
class Message {
 public:
  Message() = default;
  explicit Message(Command command) { word(command); }

  Message& word(uint64_t value) { return data.append((char*)&value, sizeof value), *this; }
  Message& word(const void* pointer) { return word(uint64_t(pointer)); }
  Message& text(std::string_view value) { return word(value.size()).data.append(value), *this; }
  Message& site(Site at) { return text(at.file).word(at.line); }

  uint64_t nextWord() {
    uint64_t value = 0;
    if (next_ + sizeof value <= data.size()) memcpy(&value, &data[next_], sizeof value);
    return next_ += sizeof value, value;
  }
  std::string_view nextText() {
    size_t size = nextWord();
    return next_ + size > data.size()
               ? ""
               : (next_ += size, std::string_view(&data[next_ - size], size));
  }

  std::string data;
  // A reply starts with this.
  cudaError_t error = cudaSuccess;

 private:
  size_t next_ = 0;
};

// One call at a time, from any thread. Callbacks may call again.
struct Turn : std::lock_guard<std::recursive_mutex> {
  Turn();
};

// Starts the simulator if need be. If it cannot be reached, the error is cudaErrorNoDevice.
Message ask(const Message& request);
// Maps pinned or managed memory at the address that kernels know it by.
bool mapShared(void* pointer, size_t bytes);

// Keeps an error for cudaGetLastError, and returns it.
cudaError_t note(cudaError_t);
// Makes a finding, and notes the error.
cudaError_t report(cudaError_t, Site, const char* kind, const std::string& what, const char* fix);

// Does the work now, or adds it to the graph that the stream is capturing.
cudaError_t enqueue(cudaStream_t, std::function<cudaError_t()> work);
// Prints what kernels have printed, and returns the error that one has left.
cudaError_t collect();

// The same layout as stubs.go writes.
struct Unit {
  const char* source;
  size_t source_size;
  // The __managed__ ones come last.
  const Entity *variables, *managed, *managed_end;
  const Unit* next;
};

}  // namespace warptest
