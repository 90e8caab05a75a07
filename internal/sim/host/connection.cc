#include "connection.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

namespace warptest {

// program.go defines these: the warptest that built this, and the version of the messages.
extern "C" const char warptest_server[], warptest_protocol[];

Turn::Turn()
    : lock_guard(*[] {
        static auto* lock = new std::recursive_mutex;
        return lock;
      }()) {}

namespace {

constexpr uintptr_t kArenaBase = uintptr_t(3) << 44;
int line = -1, arena = -1;
bool has_tried = false;

template <class Transfer, class Byte>
bool transferAll(Transfer transfer, Byte* data, size_t size) {
  while (size > 0) {
    // A library must not end its caller with SIGPIPE.
    ssize_t done = transfer(line, data, size, MSG_NOSIGNAL);
    if (done < 0 && errno == EINTR) continue;
    if (done <= 0) return false;
    data += done, size -= done;
  }
  return true;
}

Message exchange(const Message& request) {
  Message reply;
  uint64_t size = request.data.size();
  bool is_whole = transferAll(send, (char*)&size, sizeof size) &&
                  transferAll(send, request.data.data(), size) &&
                  transferAll(recv, (char*)&size, sizeof size) &&
                  (reply.data.resize(size), transferAll(recv, reply.data.data(), size));
  reply.error = is_whole ? cudaError_t(reply.nextWord()) : cudaErrorNoDevice;
  return reply;
}

// With no warptest above it, a program or a library starts one of its own.
int startServer() {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) return -1;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  char* args[] = {(char*)"warptest", (char*)"serve", nullptr};
  pid_t child;
  bool started = posix_spawn(&child, warptest_server, &actions, nullptr, args, environ) == 0 ||
                 posix_spawnp(&child, "warptest", &actions, nullptr, args, environ) == 0;
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (started) return ends[0];
  fprintf(stderr,
          "warptest: this was built for the simulator, which needs warptest at %s or on the PATH\n",
          warptest_server);
  close(ends[0]);
  return -1;
}

void connect() {
  has_tried = true;
  if (const char* given = getenv("WARPTEST_SIM_LINE")) {
    fcntl(line = atoi(given), F_SETFD, FD_CLOEXEC);
    unsetenv("WARPTEST_SIM_LINE");
  } else {
    line = startServer();
  }
  Message reply = exchange(Message(kHello).text(warptest_protocol));
  if (reply.error == cudaSuccess) {
    arena = open(std::string(reply.nextText()).c_str(), O_RDWR | O_CLOEXEC);
  } else if (line >= 0) {
    close(line);
    line = -1;
  }
}

}  // namespace

Message ask(const Message& request) {
  if (!has_tried) connect();
  return exchange(request);
}

bool mapShared(void* pointer, size_t bytes) {
  uintptr_t start = uintptr_t(pointer) / 4096 * 4096;
  return mmap((void*)start, uintptr_t(pointer) - start + bytes, PROT_READ | PROT_WRITE,
              MAP_SHARED | MAP_FIXED_NOREPLACE, arena, start - kArenaBase) == (void*)start;
}

}  // namespace warptest
