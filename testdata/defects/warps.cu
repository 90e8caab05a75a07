#include "index.cuh"

constexpr unsigned kAll = 0xffffffff;

namespace lanesExchangeWithoutSync {
// launch <<<1, 32>>> in(32) out(32)
__global__ void defective(const int* in, int* out) {
  __shared__ int first;
  if (threadIdx.x == 0) first = in[0];
  out[threadIdx.x] = first;  // want warp-race "another lane of its warp"
}
__global__ void repaired(const int* in, int* out) {
  __shared__ int first;
  if (threadIdx.x == 0) first = in[0];
  __syncwarp();
  out[threadIdx.x] = first;
}
}  // namespace lanesExchangeWithoutSync

namespace syncwarpOfHalfTheLanes {
// launch <<<1, 32>>> in(32) out(32)
__global__ void defective(const int* in, int* out) {
  __shared__ int staged[32];
  staged[threadIdx.x] = in[threadIdx.x];
  __syncwarp(threadIdx.x < 16 ? 0x0000ffff : 0xffff0000);
  out[threadIdx.x] = staged[threadIdx.x / 2];  // want warp-race
}
__global__ void repaired(const int* in, int* out) {
  __shared__ int staged[32];
  staged[threadIdx.x] = in[threadIdx.x];
  __syncwarp(threadIdx.x < 16 ? 0x0000ffff : 0xffff0000);
  out[threadIdx.x] = staged[threadIdx.x ^ 15];
}
}  // namespace syncwarpOfHalfTheLanes

namespace barrierInBothBranches {
// launch <<<1, 64>>> in(32) out(32)
__global__ void defective(const int* in, int* out) {
  __shared__ int staged[32];
  if (threadIdx.x < 32) {
    staged[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
  } else {
    __syncthreads();  // want barrier-divergence "thread \(32,0,0\)"
    out[threadIdx.x - 32] = staged[threadIdx.x - 32];
  }
}
__global__ void repaired(const int* in, int* out) {
  __shared__ int staged[32];
  if (threadIdx.x < 32) staged[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  if (threadIdx.x >= 32) out[threadIdx.x - 32] = staged[threadIdx.x - 32];
}
}  // namespace barrierInBothBranches

namespace barrierInUnevenLoop {
// launch <<<1, 64>>> inout(96) 96
__global__ void defective(int* data, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
    data[i] += 1;
    __syncthreads();
  }
  __syncthreads();  // want barrier-divergence
}
__global__ void repaired(int* data, int n) {
  for (int first = 0; first < n; first += blockDim.x) {
    if (first + threadIdx.x < n) data[first + threadIdx.x] += 1;
    __syncthreads();
  }
  __syncthreads();
}
}  // namespace barrierInUnevenLoop

namespace maskOmitsTheCaller {
// launch <<<1, 32>>> in(32) out(32)
__global__ void defective(const int* in, int* out) {
  out[threadIdx.x] = __shfl_sync(0xffff, in[threadIdx.x], 0);  // want warp-mask "lane 16 is not in its own mask"
}
__global__ void repaired(const int* in, int* out) { out[threadIdx.x] = __shfl_sync(kAll, in[threadIdx.x], 0); }
}  // namespace maskOmitsTheCaller

namespace shufflesFromExitedLanes {
// launch <<<1, 32>>> in(20) sums(1) 20
__global__ void defective(const int* in, int* total, int n) {
  if (threadIdx.x >= n) return;
  int sum = in[threadIdx.x];
  for (int distance = 16; distance > 0; distance /= 2)
    sum += __shfl_down_sync(kAll, sum, distance);  // want warp-mask "lane 4 shuffles from lane 20"
  if (threadIdx.x == 0) *total = sum;
}
__global__ void repaired(const int* in, int* total, int n) {
  int sum = threadIdx.x < n ? in[threadIdx.x] : 0;
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(kAll, sum, distance);
  if (threadIdx.x == 0) *total = sum;
}
}  // namespace shufflesFromExitedLanes

namespace fullMaskInABranch {
// launch <<<1, 32>>> zeros(32) 20
// hangs
__global__ void defective(int* out, int n) {
  if (threadIdx.x < n) out[threadIdx.x] = __ballot_sync(kAll, threadIdx.x % 2);  // want warp-mask "names lane 20"
  __syncthreads();
}
__global__ void repaired(int* out, int n) {
  unsigned inside = __ballot_sync(kAll, threadIdx.x < n);
  if (threadIdx.x < n) out[threadIdx.x] = __ballot_sync(inside, threadIdx.x % 2);
  __syncthreads();
}
}  // namespace fullMaskInABranch

namespace unsignedCountdown {
// launch <<<1, 32>>> zeros(32) 8
// hangs
__global__ void defective(int* out, unsigned n) {
  for (unsigned i = n; i >= 0; i--) out[threadIdx.x] = i;  // want timeout "still running"
}
__global__ void repaired(int* out, unsigned n) {
  for (int i = n; i >= 0; i--) out[threadIdx.x] = i;
}
}  // namespace unsignedCountdown

namespace lockNeverReleased {
// launch <<<2, 1>>> zeros(1) zeros(1)
// hangs
__global__ void defective(int* lock, int* count) {
  while (atomicCAS(lock, 0, 1) != 0) continue;  // want timeout "deadlock"
  if (atomicAdd(count, 1) == 0) return;
  atomicExch(lock, 0);
}
__global__ void repaired(int* lock, int* count) {
  while (atomicCAS(lock, 0, 1) != 0) continue;
  atomicAdd(count, 1);
  atomicExch(lock, 0);
}
}  // namespace lockNeverReleased

namespace gridBarrierOfTooManyBlocks {
// launch <<<8192, 32>>> zeros(1)
// hangs
__global__ void defective(int* arrived) {
  if (threadIdx.x > 0) return;
  atomicAdd(arrived, 1);
  while (atomicAdd(arrived, 0) < gridDim.x) continue;  // want timeout "more blocks wait for later ones than a GPU can hold"
}
// launch <<<8, 32>>> zeros(1)
__global__ void repaired(int* arrived) {
  if (threadIdx.x > 0) return;
  atomicAdd(arrived, 1);
  while (atomicAdd(arrived, 0) < gridDim.x) continue;
}
}  // namespace gridBarrierOfTooManyBlocks
