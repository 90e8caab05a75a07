// The kernels around a timed run. Profile summaries leave out names that start with "warptest".

// The card's wall clock, in nanoseconds.
__device__ long long wallClock() {
  long long now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

// Holds a stream until the host opens the gate, so that the work behind it is all queued before it
// starts. The wait is bounded, in case that work waits for the device. It is not counted in cycles,
// which would last many times longer on a throttled card.
extern "C" __global__ void warptestGate(const volatile int* open, int* gaveUp,
                                        long long nanoseconds) {
  long long start = wallClock();
  while (!*open) {
    if (wallClock() - start > nanoseconds) {
      *gaveUp = 1;
      return;
    }
  }
}

// Empties the L2 cache by reading. Writing would leave dirty lines for the next kernel to pay for.
// The data is all zeros, so the store never happens, but the compiler cannot know that.
extern "C" __global__ void warptestEvict(const int4* zeros, size_t n, int* sink) {
  size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int4 value = zeros[i];
  if (value.x | value.y | value.z | value.w) *sink = 1;
}

// Returns at the first tick of the card's wall clock after the given time.
__device__ long long tickAfter(long long time) {
  long long now;
  do now = wallClock();
  while (now <= time);
  return now;
}

// Reads the multiprocessors' speed. It counts from tick to tick, since some cards tick only once a
// microsecond.
extern "C" __global__ void warptestProbe(int* megahertz) {
  constexpr long long kNanoseconds = 8000;
  long long start = tickAfter(tickAfter(0)), cycles = clock64();
  long long end = tickAfter(start + kNanoseconds);
  *megahertz = (clock64() - cycles) * 1000 / (end - start);
}
