// Launches, and the variables of each compiled file.
#include <cstdio>
#include <map>
#include <utility>
#include <vector>

#include "connection.h"

namespace warptest {
namespace {

struct Configuration {
  dim3 grid, block;
  size_t shared_bytes;
  cudaStream_t stream;
  Site site;
  // From cudaLaunchKernel, in place of what the stub was called with.
  void** args;
};

// A stack, since an argument may be computed by a launch of its own.
thread_local std::vector<Configuration> configurations;
thread_local cudaError_t launch_error;

struct State {
  std::map<const Unit*, uint64_t> loaded;
  std::map<const void*, size_t> allowed_shared;
  std::string printed;
  cudaError_t fault = cudaSuccess;
};

State& state() {
  static auto* only = new State;
  return *only;
}

const Unit* units;

uint64_t numberOf(const Unit* unit) {
  uint64_t& number = state().loaded[unit];
  return number ? number
                : number = ask(Message(kLoad).text({unit->source, unit->source_size})).nextWord();
}

Message lookUp(const Entity& variable) {
  return ask(Message(kVariable).word(numberOf(variable.unit)).text(variable.symbol));
}

// The host uses its own copy of a __managed__ variable, so that goes to and fro around each launch.
void moveManaged(const Unit* unit, bool to_device, Site site) {
  for (const Entity* variable = unit->managed; variable != unit->managed_end; variable++) {
    Message place = lookUp(*variable);
    uint64_t address = place.nextWord(), bytes = place.nextWord();
    if (place.error) continue;
    if (to_device) {
      ask(Message(kWrite).site(site).word(address).word(bytes).text(
          {(char*)variable->address, bytes}));
    } else if (Message reply = ask(Message(kRead).site(site).word(address).word(bytes));
               !reply.error) {
      memcpy(variable->address, reply.nextText().data(), bytes);
    }
  }
}

__attribute__((destructor)) void printTheRest() {
  fwrite(state().printed.data(), 1, state().printed.size(), stdout);
}

}  // namespace

// Each file's constructor calls this, before any of the program's own.
extern "C" void warptest_register(Unit* unit) { unit->next = std::exchange(units, unit); }

cudaError_t collect() {
  printTheRest();
  state().printed.clear();
  return note(std::exchange(state().fault, cudaSuccess));
}

void configure(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream, Site site) {
  configurations.push_back({grid, block, shared_bytes, stream, site, nullptr});
}

cudaError_t launchWithArray(const void* kernel, dim3 grid, dim3 block, void** args,
                            size_t shared_bytes, cudaStream_t stream, Site site) {
  configurations.push_back({grid, block, shared_bytes, stream, site, args});
  // A stub only takes its parameters' addresses, and here those go unused.
  ((void (*)())kernel)();
  return launch_error;
}

cudaError_t allowShared(const void* kernel, int bytes) {
  Turn turn;
  if (bytes < 0 || bytes > 227 << 10) return note(cudaErrorInvalidValue);
  return state().allowed_shared[kernel] = bytes, cudaSuccess;
}

void launch(const Entity* kernel, const char* parameters, const PackedArgument* args,
            size_t count) {
  Turn turn;
  if (configurations.empty()) {
    launch_error = report(cudaErrorInvalidConfiguration, Site(kernel->symbol, 0), "launch-config",
                          "a kernel is called like a function", "launch it with <<<grid, block>>>");
    return;
  }
  Configuration c = configurations.back();
  configurations.pop_back();
  std::string packed;
  for (size_t i = 0; i < count; i++) {
    packed.resize((packed.size() + args[i].align - 1) / args[i].align * args[i].align);
    packed.append((const char*)(c.args ? c.args[i] : args[i].value), args[i].size);
  }
  Message request(kLaunch);
  request.site(c.site)
      .word(numberOf(kernel->unit))
      .text(kernel->symbol)
      .text(parameters)
      .text(packed);
  for (dim3 extent : {c.grid, c.block}) request.word(extent.x).word(extent.y).word(extent.z);
  request.word(c.shared_bytes).word(state().allowed_shared[kernel->address]);
  launch_error = enqueue(c.stream, [=] {
    moveManaged(kernel->unit, true, c.site);
    Message reply = ask(request);
    if (cudaError_t fault = cudaError_t(reply.nextWord()); !state().fault) state().fault = fault;
    state().printed += reply.nextText();
    moveManaged(kernel->unit, false, c.site);
    return reply.error;
  });
}

cudaError_t findVariable(void** pointer, size_t* bytes, const void* symbol, Site site) {
  Turn turn;
  for (const Unit* unit = units; unit; unit = unit->next) {
    for (const Entity* variable = unit->variables; variable != unit->managed_end; variable++) {
      if (variable->address != symbol) continue;
      Message place = lookUp(*variable);
      *pointer = (void*)place.nextWord(), *bytes = place.nextWord();
      if (variable >= unit->managed) *pointer = variable->address;
      return note(place.error);
    }
  }
  return report(cudaErrorInvalidSymbol, site, "out-of-bounds",
                "the symbol is no __device__ or __constant__ variable",
                "pass the variable itself, not its address or its name");
}

cudaError_t copyVariable(const void* symbol, bool to_it, Bounded other, size_t bytes, size_t offset,
                         cudaMemcpyKind, cudaStream_t stream, Site site) {
  Turn turn;
  void* start;
  size_t size;
  if (cudaError_t error = findVariable(&start, &size, symbol, site)) return error;
  if (offset > size || bytes > size - offset) {
    return report(cudaErrorInvalidValue, site, "out-of-bounds",
                  "a copy of " + std::to_string(bytes) + " bytes from byte " +
                      std::to_string(offset) + " of a variable that has " + std::to_string(size),
                  "check the size, which is in bytes");
  }
  Bounded place{(char*)start + offset, size - offset};
  return copy(to_it ? place : other, bytes, to_it ? other : place, bytes, bytes, 1,
              cudaMemcpyDefault, stream, !stream, site);
}

}  // namespace warptest
