// Everyday kernels beyond the catalog.
#include <assert.h>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include "../defects/index.cuh"

namespace tiledMatrixProduct {
// launch <<<(3,3), (16,16)>>> in(1600) in(1600) out(1600) 40
__global__ void valid(const int* a, const int* b, int* c, int n) {
  __shared__ int as[16][16], bs[16][16];
  int x = threadIdx.x, y = threadIdx.y, row = globalY(), column = globalX(), sum = 0;
  for (int k = 0; k < n; k += 16) {
    as[y][x] = row < n && k + x < n ? a[row * n + k + x] : 0;
    bs[y][x] = column < n && k + y < n ? b[(k + y) * n + column] : 0;
    __syncthreads();
    for (int i = 0; i < 16; i++) sum += as[y][i] * bs[i][x];
    __syncthreads();
  }
  if (row >= n || column >= n) return;
  c[row * n + column] = sum;
  for (int k = 0; k < n; k++) sum -= a[row * n + k] * b[k * n + column];
  assert(sum == 0);
}
}  // namespace tiledMatrixProduct

namespace bitonicSort {
// launch <<<2, 256>>> in(512)
__global__ void valid(const int* in) {
  __shared__ int keys[256];
  unsigned t = threadIdx.x;
  keys[t] = in[globalX()];
  for (unsigned size = 2; size <= 256; size *= 2) {
    for (unsigned distance = size / 2; distance > 0; distance /= 2) {
      __syncthreads();
      if (t & distance || (keys[t] > keys[t ^ distance]) == bool(t & size)) continue;
      int mine = keys[t];
      keys[t] = keys[t ^ distance];
      keys[t ^ distance] = mine;
    }
  }
  __syncthreads();
  assert(t == 0 || keys[t - 1] <= keys[t]);
}
}  // namespace bitonicSort

namespace compaction {
// launch <<<80, 256>>> in(20480) zeros(1) scratch(20480)
__global__ void valid(const int* in, int* count, int* kept) {
  if (in[globalX()] % 3 != 0) return;
  auto active = cooperative_groups::coalesced_threads();
  int first = active.thread_rank() == 0 ? atomicAdd(count, active.size()) : 0;
  kept[active.shfl(first, 0) + active.thread_rank()] = in[globalX()];
}
}  // namespace compaction

namespace privatisedHistogram {
// launch <<<20, 128>>> in(30000) zeros(101) 30000
__global__ void valid(const int* in, int* bins, int n) {
  __shared__ int own[101];
  if (threadIdx.x < 101) own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = globalX(); i < n; i += gridDim.x * blockDim.x) atomicAdd(&own[in[i] - 1], 1);
  __syncthreads();
  if (threadIdx.x < 101) atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}
}  // namespace privatisedHistogram

namespace longSearchForAMaximum {
// Most of these atomics change nothing, which must not be taken for a deadlock.
// launch <<<2, 32>>> zeros(1)
__global__ void valid(int* largest) {
  for (int i = 0; i < 20000; i++) atomicMax(largest, i % 7);
}
}  // namespace longSearchForAMaximum
