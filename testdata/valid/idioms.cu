// Valid code that a simple checker would flag. Each kernel asserts its own result.
#include <assert.h>
#include <cuComplex.h>

#include "../defects/index.cuh"

namespace earlyReturnBeforeBarrier {
// launch <<<2, 64>>> 100
__global__ void valid(int n) {
  __shared__ int staged[64];
  if (globalX() >= n) return;
  staged[threadIdx.x] = threadIdx.x;
  __syncthreads();
  assert(staged[threadIdx.x ^ 1] == (threadIdx.x ^ 1));
}
}  // namespace earlyReturnBeforeBarrier

namespace warpScanWithSyncwarp {
// launch <<<2, 96>>>
__global__ void valid() {
  __shared__ int sums[96];
  int t = threadIdx.x, lane = t % 32;
  sums[t] = 1;
  for (int distance = 1; distance < 32; distance *= 2) {
    __syncwarp();
    int before = lane >= distance ? sums[t - distance] : 0;
    __syncwarp();
    sums[t] += before;
  }
  assert(sums[t] == lane + 1);
}
}  // namespace warpScanWithSyncwarp

namespace chainOfPartialSyncwarps {
// launch <<<1, 32>>>
__global__ void valid() {
  __shared__ int value;
  if (threadIdx.x == 0) value = 7;
  if (threadIdx.x < 2) __syncwarp(0b011);
  if (threadIdx.x == 1 || threadIdx.x == 2) __syncwarp(0b110);
  if (threadIdx.x == 2) assert(value == 7);
  __syncthreads();
}
}  // namespace chainOfPartialSyncwarps

namespace everyThreadSetsTheFlag {
// launch <<<200, 128>>> out(1)
__global__ void valid(int* found) {
  __shared__ bool seen;
  seen = true;
  *found = 1;
  __syncthreads();
  assert(seen);
}
}  // namespace everyThreadSetsTheFlag

namespace neighbouringBytes {
// launch <<<331, 31>>> zeros(2566)
__global__ void valid(int* words) {
  __shared__ char staged[31];
  char* bytes = reinterpret_cast<char*>(words);
  staged[threadIdx.x] = threadIdx.x;
  bytes[globalX()] += threadIdx.x;
  __syncthreads();
  assert(bytes[globalX() - threadIdx.x + 30 - threadIdx.x] == staged[30 - threadIdx.x]);
}
}  // namespace neighbouringBytes

namespace paddedStructs {
struct Entry {
  double weight;
  char tag;
};
// launch <<<1, 32>>> scratch(128)
__global__ void valid(int* memory) {
  __shared__ Entry staged[32];
  Entry* entries = reinterpret_cast<Entry*>(memory);
  entries[threadIdx.x].weight = 1;
  entries[threadIdx.x].tag = 'a';
  __syncthreads();
  staged[threadIdx.x] = entries[31 - threadIdx.x];
  __syncthreads();
  assert(staged[0].tag == 'a');
}
}  // namespace paddedStructs

namespace compareAndSwapLoop {
// launch <<<40, 256>>> zeros(1) zeros(1)
__global__ void valid(int* bits, int* done) {
  int seen = 0, expected;
  do {
    expected = seen;
    seen = atomicCAS(bits, expected, __float_as_int(__int_as_float(expected) + 1));
  } while (seen != expected);
  __threadfence();
  if (atomicAdd(done, 1) == 10239) assert(__int_as_float(atomicAdd(bits, 0)) == 10240);
}
}  // namespace compareAndSwapLoop

namespace compareAndSwapFromAPlainRead {
// The form that CUDA's own guide gives: the first read is only a guess.
// launch <<<4, 64>>> zeros(1)
__global__ void valid(int* largest) {
  int seen = *largest, expected;
  do {
    expected = seen;
    seen = atomicCAS(largest, expected, max(expected, globalX()));
  } while (seen != expected);
}
}  // namespace compareAndSwapFromAPlainRead

namespace lastBlockFinishes {
// launch <<<100, 128>>> scratch(12800) zeros(1)
__global__ void valid(int* partials, int* tickets) {
  __shared__ bool is_last;
  partials[globalX()] = globalX();
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) is_last = atomicAdd(tickets, 1) == gridDim.x - 1;
  __syncthreads();
  if (!is_last) return;
  for (int i = threadIdx.x; i < 12800; i += blockDim.x) assert(__ldcg(partials + i) == i);
}
}  // namespace lastBlockFinishes

namespace globalLock {
// launch <<<16, 64>>> zeros(1) zeros(1) zeros(1)
__global__ void valid(int* lock, volatile int* count, int* turns) {
  while (atomicCAS(lock, 0, 1) != 0) continue;
  __threadfence();
  int mine = ++*const_cast<int*>(count);
  assert(mine == atomicAdd(turns, 1) + 1);
  __threadfence();
  atomicExch(lock, 0);
}
}  // namespace globalLock

namespace sharedLock {
// launch <<<2, 96>>>
__global__ void valid() {
  __shared__ int lock, count;
  if (threadIdx.x == 0) lock = count = 0;
  __syncthreads();
  while (atomicCAS(&lock, 0, 1) != 0) continue;
  __threadfence_block();
  count++;
  __threadfence_block();
  atomicExch(&lock, 0);
  __syncthreads();
  assert(count == 96);
}
}  // namespace sharedLock

namespace chainedScan {
// launch <<<50, 32>>> scratch(50) zeros(50)
__global__ void valid(int* prefixes, volatile int* ready) {
  int block = blockIdx.x;
  if (threadIdx.x > 0) return;
  while (block > 0 && !ready[block - 1]) continue;
  __threadfence();
  prefixes[block] = block > 0 ? prefixes[block - 1] + 1 : 0;
  assert(prefixes[0] == 0 && prefixes[block] == block);
  __threadfence();
  ready[block] = 1;
}
}  // namespace chainedScan

namespace waitsForALaterBlock {
// launch <<<3, 64>>> scratch(64) zeros(1)
__global__ void valid(int* message, int* ready) {
  if (blockIdx.x == 2) {
    message[threadIdx.x] = threadIdx.x;
    __syncthreads();
    __threadfence();
    if (threadIdx.x == 0) atomicExch(ready, 1);
    return;
  }
  while (threadIdx.x == 0 && atomicAdd(ready, 0) == 0) continue;
  __threadfence();
  __syncthreads();
  assert(message[63 - threadIdx.x] == 63 - threadIdx.x);
}
}  // namespace waitsForALaterBlock

namespace gridBarrierInALoop {
// launch <<<12, 1024>>> scratch(24) zeros(1)
__global__ void valid(int* slots, int* arrivals) {
  for (int round = 0; round < 5; round++) {
    int* now = slots + round % 2 * gridDim.x;
    if (threadIdx.x == 0) {
      now[blockIdx.x] = round;
      __threadfence();
      atomicAdd(arrivals, 1);
      while (atomicAdd(arrivals, 0) < (round + 1) * gridDim.x) continue;
      __threadfence();
    }
    __syncthreads();
    assert(__ldcg(now + threadIdx.x % gridDim.x) == round);
    __syncthreads();
  }
}
}  // namespace gridBarrierInALoop

namespace laneWaitsForALaterLane {
// launch <<<1, 32>>>
__global__ void valid() {
  __shared__ int ready, message;
  if (threadIdx.x == 0) ready = 0;
  __syncwarp();
  if (threadIdx.x < 31) {
    while (!*static_cast<volatile int*>(&ready)) continue;
    __threadfence_block();
    assert(message == 5);
  } else {
    message = 5;
    __threadfence_block();
    atomicExch(&ready, 1);
  }
}
}  // namespace laneWaitsForALaterLane

namespace lastBlockResetsTheTickets {
// launch <<<40, 64>>> scratch(40) zeros(1)
__global__ void valid(int* partials, int* tickets) {
  __shared__ bool is_last;
  if (threadIdx.x == 0) {
    partials[blockIdx.x] = 1;
    __threadfence();
    is_last = atomicAdd(tickets, 1) == gridDim.x - 1;
  }
  __syncthreads();
  if (is_last && threadIdx.x < gridDim.x) assert(__ldcg(partials + threadIdx.x) == 1);
  if (is_last && threadIdx.x == 0) *tickets = 0;
}
}  // namespace lastBlockResetsTheTickets

namespace barrierBetweenTwoTestsOfOneCondition {
// launch <<<2, 64>>> scratch(4)
__global__ void valid(int* marks) {
  const int thread = threadIdx.x;
  if (thread == 0) marks[blockIdx.x] = clock() * 0;
  __syncthreads();
  if (thread == 0) marks[blockIdx.x + 2] = 1;
}
}  // namespace barrierBetweenTwoTestsOfOneCondition

namespace complexNumbers {
// launch <<<1, 1>>>
__global__ void valid() {
  cuDoubleComplex a = make_cuDoubleComplex(3, 4), b = make_cuDoubleComplex(1, -2);
  cuDoubleComplex product = cuCmul(a, b), back = cuCdiv(product, b);
  assert(cuCreal(product) == 11 && cuCimag(product) == -2 && cuCabs(a) == 5);
  assert(cuCabs(cuCsub(back, a)) < 1e-14);
  cuComplex huge = make_cuComplex(1e30f, 1e30f);
  assert(fabsf(cuCrealf(cuCdivf(huge, huge)) - 1) < 1e-6f);
}
}  // namespace complexNumbers

namespace unsetLocalsThatAreOnlyCarried {
// launch <<<2, 64>>> in(128) out(128) 1
__global__ void valid(const int* in, int* out, int tiles) {
  int leader;
  if (threadIdx.x % 32 == 0) leader = in[blockIdx.x];
  leader = __shfl_sync(~0u, leader, 0);

  int ahead[2], current[2];
  for (int k = 0; k < 2; k++) current[k] = in[k];
  for (int tile = 0; tile < tiles; tile++) {
    for (int k = 0; k < 2; k++) {
      if (tile + 1 < tiles) ahead[k] = in[2 * tile + 2 + k];
      leader += current[k];
      current[k] = ahead[k];
      ahead[k] = 0;
    }
  }
  out[blockIdx.x * 64 + threadIdx.x] = leader;
}
}  // namespace unsetLocalsThatAreOnlyCarried

namespace dataThatLooksUnset {
// launch <<<2, 64>>> 2
__global__ void valid(int n) {
  unsigned cleared[2] = {}, filled[2], copied[2];
  memset(filled, 0xfe, sizeof filled);
  memcpy(copied, filled, sizeof copied);
  for (int k = 0; k < n; k++) {
    cleared[k] = filled[k];
    cleared[k] += 1, filled[k] += 1, copied[k] += 1;
    assert(cleared[k] == 0xfefefeff && filled[k] == copied[k]);
  }
}
}  // namespace dataThatLooksUnset

namespace countersThatAreMeantToWrap {
// launch <<<1, 64>>> 200
__global__ void valid(unsigned n) {
  int steps = 0;
  for (unsigned i = n - 1; i < n; i += -blockDim.x) steps++;
  for (unsigned hash = ~0u, i = 0; i < 4; hash += 0x7e3779b9, i += 1) steps += hash != 0;
  assert(steps == 8);
}
}  // namespace countersThatAreMeantToWrap
