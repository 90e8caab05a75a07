// Allocations, copies and fills. The simulator checks their bounds.
#include <sys/mman.h>

#include <map>

#include "connection.h"

namespace warptest {

// Pinned and managed memory, which this process has mapped too.
static std::map<void*, size_t>& mapped() {
  static auto* all = new std::map<void*, size_t>;
  return *all;
}

cudaError_t allocate(void** pointer, size_t bytes, cudaMemoryType type, Site site) {
  Turn turn;
  if (!pointer) return note(cudaErrorInvalidValue);
  if (bytes == 0) return *pointer = nullptr, cudaSuccess;
  Message reply = ask(Message(kAllocate).site(site).word(type).word(bytes));
  if (reply.error) return note(reply.error);
  *pointer = (void*)reply.nextWord();
  if (type == cudaMemoryTypeDevice) return cudaSuccess;
  if (mapShared(*pointer, bytes)) return mapped()[*pointer] = bytes, cudaSuccess;
  release(*pointer, type == cudaMemoryTypeHost, site);
  return note(cudaErrorMemoryAllocation);
}

cudaError_t release(void* pointer, bool is_pinned, Site site) {
  Turn turn;
  if (!pointer) return cudaSuccess;
  cudaError_t error = ask(Message(kFree).site(site).word(pointer).word(is_pinned)).error;
  if (auto found = mapped().find(pointer); !error && found != mapped().end()) {
    munmap(pointer, found->second);
    mapped().erase(found);
  }
  return error ? note(error) : collect();
}

static cudaMemoryType typeOf(const void* pointer) {
  return cudaMemoryType(ask(Message(kLocate).word(pointer)).nextWord());
}

static cudaError_t copyRun(void* to, bool to_is_ours, const void* from, bool from_is_ours,
                           size_t bytes, Site site) {
  if (to_is_ours && from_is_ours)
    return ask(Message(kCopy).site(site).word(to).word(from).word(bytes)).error;
  if (to_is_ours) {
    // The bounds first, since too large a size would also overrun the host's array.
    cudaError_t error = ask(Message(kWrite).site(site).word(to).word(bytes).text("")).error;
    return error ? error
                 : ask(Message(kWrite).site(site).word(to).word(bytes).text({(char*)from, bytes}))
                       .error;
  }
  if (!from_is_ours) return memmove(to, from, bytes), cudaSuccess;
  Message reply = ask(Message(kRead).site(site).word(from).word(bytes));
  if (!reply.error) memcpy(to, reply.nextText().data(), bytes);
  return reply.error;
}

static cudaError_t notDeviceMemory(const char* which, Site site) {
  return report(cudaErrorInvalidValue, site, "out-of-bounds",
                std::string("the ") + which + " is not device memory",
                "check the order of the arguments, the direction, and that cudaMalloc succeeded");
}

// heap.cc has this, where it is linked.
extern "C" __attribute__((weak, visibility("hidden"))) size_t warptest_heap_room(const void*);

// The simulator checks its own buffers. This checks the host's side of a copy.
static cudaError_t checkHostMemory(Bounded memory, size_t bytes, const char* verb, Site site) {
  size_t room = memory.room;
  if (warptest_heap_room) room = std::min(room, warptest_heap_room(memory.pointer));
  if (bytes <= room) return cudaSuccess;
  return report(cudaErrorInvalidValue, site, "out-of-bounds",
                std::string("a copy ") + verb + " " + std::to_string(bytes) +
                    " bytes of a host array that has " + std::to_string(room) + " from there",
                "check the sizes of the copy and of the allocation, which are both in bytes");
}

cudaError_t copy(Bounded destination, size_t to_pitch, Bounded source, size_t from_pitch,
                 size_t width, size_t height, cudaMemcpyKind kind, cudaStream_t stream, bool waits,
                 Site site) {
  Turn turn;
  void *to = destination.pointer, *from = source.pointer;
  if (kind > cudaMemcpyDefault) return note(cudaErrorInvalidMemcpyDirection);
  if (width > to_pitch || width > from_pitch) return note(cudaErrorInvalidPitchValue);
  if (width == 0 || height == 0) return cudaSuccess;
  if (cudaError_t error = ask(Message(kUsage)).error) return note(error);
  bool to_is_ours = typeOf(to), from_is_ours = typeOf(from),
       both = kind == cudaMemcpyDeviceToDevice;
  if (!to_is_ours && (both || kind == cudaMemcpyHostToDevice))
    return notDeviceMemory("copy's destination", site);
  if (!from_is_ours && (both || kind == cudaMemcpyDeviceToHost))
    return notDeviceMemory("copy's source", site);
  if (!to || !from) return note(cudaErrorInvalidValue);
  cudaError_t error = cudaSuccess;
  if (!from_is_ours)
    error = checkHostMemory(source, (height - 1) * from_pitch + width, "reads", site);
  if (!to_is_ours && !error)
    error = checkHostMemory(destination, (height - 1) * to_pitch + width, "writes", site);
  if (error) return error;
  error = enqueue(stream, [=] {
    cudaError_t error = cudaSuccess;
    for (size_t row = 0; row < height && !error; row++)
      error = copyRun((char*)to + row * to_pitch, to_is_ours, (char*)from + row * from_pitch,
                      from_is_ours, width, site);
    return error;
  });
  return error || !waits ? error : collect();
}

cudaError_t fill(void* to, size_t pitch, int value, size_t width, size_t height,
                 cudaStream_t stream, Site site) {
  Turn turn;
  if (width == 0 || height == 0) return cudaSuccess;
  if (width > pitch) return note(cudaErrorInvalidValue);
  if (!typeOf(to)) return notDeviceMemory("memory to set", site);
  return enqueue(stream, [=] {
    cudaError_t error = cudaSuccess;
    for (size_t row = 0; row < height && !error; row++)
      error = ask(Message(kFill).site(site).word((char*)to + row * pitch).word(value).word(width))
                  .error;
    return error;
  });
}

}  // namespace warptest

using namespace warptest;

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  Turn turn;
  cudaMemoryType type = typeOf(pointer);
  *attributes = {type, type ? 0 : cudaInvalidDeviceId, type ? (void*)pointer : nullptr,
                 type == cudaMemoryTypeDevice ? nullptr : (void*)pointer};
  return cudaSuccess;
}

cudaError_t cudaHostGetDevicePointer(void** device, void* host, unsigned, Site site) {
  Turn turn;
  if (typeOf(host)) return *device = host, cudaSuccess;
  return report(cudaErrorNotSupported, site, "unsupported",
                "the simulator cannot run kernels on memory from cudaHostRegister",
                "allocate it with cudaHostAlloc");
}

cudaError_t cudaDeviceReset() {
  Turn turn;
  collect();
  for (auto [pointer, bytes] : mapped()) munmap(pointer, bytes);
  mapped().clear();
  return note(ask(Message(kReset)).error);
}
