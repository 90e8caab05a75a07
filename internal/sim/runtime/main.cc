// The worker process. It is built as one unit, so that the hooks are inlined whole.
#include <sys/resource.h>

#include "atomic.cc"
#include "core.cc"
#include "faults.cc"
#include "fiber.cc"
#include "handoff.cc"
#include "journal.cc"
#include "launch.cc"
#include "ledger.cc"
#include "memory.cc"
#include "module.cc"
#include "narrow.cc"
#include "printf.cc"
#include "race.cc"
#include "schedule.cc"
#include "traffic.cc"
#include "warp.cc"

// Last, as they inline from the others.
#include "builtin_atomics.cc"
#include "hooks.cc"

namespace sim {

// The same values as command in wire.go.
enum Command : u64 { kLoad, kUnload, kPeek, kPoke, kLaunch };

static void answer(Request& request, Reply& reply) {
  switch (request.word()) {
    case kLoad: {
      std::string error;
      Module* module = Module::load(request, error);
      reply.text(error);
      reply.word(reinterpret_cast<u64>(module));
      reply.word(module ? module->image.begin : 0);
      break;
    }
    case kUnload:
      delete pointer_from<Module*>(request);
      break;
    case kPeek:
      reply.text({pointer_from<char*>(request), request.word()});
      break;
    case kPoke: {
      char* address = pointer_from<char*>(request);
      std::string_view data = request.text();
      memcpy(address, data.data(), data.size());
      break;
    }
    case kLaunch: {
      Launch launch(request);
      Watchdog watchdog(launch.step_limit);
      launch.run();
      launch.send(reply);
      break;
    }
  }
}

static void set_limits() {
  rlimit files, no_core{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;  // Each module keeps a descriptor.
  setrlimit(RLIMIT_NOFILE, &files);
  setrlimit(RLIMIT_CORE, &no_core);
}

}  // namespace sim

int main() {
  using namespace sim;
  void* base = reinterpret_cast<void*>(arena::kBase);
  if (mmap(base, arena::kFileSize, PROT_READ | PROT_WRITE,
           MAP_SHARED | MAP_FIXED_NOREPLACE | MAP_NORESERVE, kArenaFd, 0) != base) {
    die(errno == EEXIST ? "reserve device memory's addresses (use Linux's default memory layout)"
                        : "reserve address space for device memory (lift any `ulimit -v`)");
  }
  std::set_new_handler([] { die("allocate working memory"); });
  // Outside a kernel, all that can throw is starting a thread.
  std::set_terminate([] {
    Core::running ? abort()
                  : die("start a thread (raise the limit on processes, or lower GOMAXPROCS)");
  });
  set_limits();
  catch_faults();
  std::thread(Watchdog::watch).detach();
  for (;;) {
    Request request;
    Reply reply;
    answer(request, reply);
    reply.send();
  }
}
