#include "module.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <memory>

extern "C" void* __tls_get_addr(void*);

namespace sim {

static std::string path_of(int fd) { return "/proc/self/fd/" + std::to_string(fd); }

Module* Module::load(Request& request, std::string& error) {
  // Each load gets a file of its own, or dlopen would share one set of variables among them.
  auto module = std::make_unique<Module>();
  std::string_view file = request.text();
  module->fd_ = memfd_create("warptest-module", MFD_CLOEXEC);
  if (module->fd_ < 0) {
    error = strerror(errno);
    return nullptr;
  }
  transfer_all(write, module->fd_, file.data(), file.size());
  module->library_ = dlopen(path_of(module->fd_).c_str(), RTLD_NOW | RTLD_LOCAL);
  link_map* map;
  if (!module->library_ || dlinfo(module->library_, RTLD_DI_LINKMAP, &map) != 0) {
    error = dlerror();
    return nullptr;
  }
  module->image = {map->l_addr, request.word()};

  for (u64 count = request.word(); count > 0; count--) {
    module->variables_.push_back(
        {{map->l_addr + request.word(), request.word()}, !!request.word()});
  }
  module->shared_bytes_ = request.word();
  module->dynamic_offset_ = request.word();
  module->shared_arrays_.resize(module->shared_bytes_ / kSharedGap + 1);
  for (u64 count = request.word(); count > 0; count--) {
    Span array{request.word(), request.word()};
    for (u64 i = array.begin / kSharedGap; i * kSharedGap < array.begin + array.size; i++) {
      module->shared_arrays_[i] = array;
    }
  }
  for (u64 count = request.word(); count > 0; count--) module->guards.insert(request.word());
  return module.release();
}

Module::~Module() {
  if (library_) {
    dlclose(library_);
    // If it stays loaded, so does its name, which the next user of this descriptor would get.
    if (dlopen(path_of(fd_).c_str(), RTLD_NOW | RTLD_NOLOAD)) return;
  }
  if (fd_ >= 0) close(fd_);
}

const Variable* Module::variable_near(uintptr_t address) const {
  auto found = std::partition_point(variables_.begin(), variables_.end(), [&](const Variable& v) {
    return v.span.begin + v.span.size + kVariableGap <= address;
  });
  return found != variables_.end() && address + kVariableGap >= found->span.begin ? &*found
                                                                                  : nullptr;
}

Span Module::shared_memory() const {
  if (shared_bytes_ == 0) return {};
  size_t index[2] = {};
  dlinfo(library_, RTLD_DI_TLS_MODID, &index[0]);
  return {reinterpret_cast<uintptr_t>(__tls_get_addr(index)), shared_bytes_};
}

}  // namespace sim
