// Kernels that do their worst to the process that runs them.
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

__global__ void fine(int* out) { *out = 1; }

__device__ __attribute__((noinline)) int descend(volatile int* above) {
  volatile int here[64] = {*above};
  return descend(here) + here[0];
}

__global__ void recurses(int* out) {
  volatile int start = 0;
  *out = descend(&start);
}

__global__ void jumpsNowhere(int* out) { reinterpret_cast<void (*)()>(out)(); }

__global__ void printsABadString(int* out) { printf("%s", reinterpret_cast<char*>(8)); }

__global__ void wipesItsStack(int* out) {
  int local[4];
  int* volatile escaped = local;
  for (int i = 0; i < 100000; i++) escaped[i] = -1;
}

__global__ void writesEverywhere(int* out) {
  for (size_t i = 0;; i += 1024) out[i] = 1;
}

__global__ void clearsFarTooMuch(int* out) { memset(out, 0, size_t(1) << 40); }

__global__ void printsForEver(int* out) {
  for (;;) printf("again\n");
}

__global__ void spinsForEver(int* out) {
  for (;;) continue;
}

__global__ void killsTheWorker(int* out) { raise(SIGTERM); }

// As the system does to a process when memory runs out.
__global__ void isKilled(int* out) { raise(SIGKILL); }

__global__ void sleepsForEver(int* out) { pause(); }
