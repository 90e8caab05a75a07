// The flaws of the reductions that circulate in tutorials.
#include "index.cuh"

// Sums a block's count elements in place.
__device__ void sumInPlace(int* data, int count, int* partials) {
  for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
    if (threadIdx.x < stride && threadIdx.x + stride < count) data[threadIdx.x] += data[threadIdx.x + stride];
    __syncthreads();
  }
  if (threadIdx.x == 0) partials[blockIdx.x] = data[0];
}

// Folds up to parts blocks' worth of data into one, and sums that.
__device__ void foldAndSum(int* all, int n, int parts, int* partials) {
  int* data = all + blockIdx.x * blockDim.x * parts;
  int count = n - (data - all);
  for (int i = threadIdx.x + blockDim.x; i < min(count, parts * int(blockDim.x)); i += blockDim.x) data[threadIdx.x] += data[i];
  __syncthreads();
  sumInPlace(data, count, partials);
}

namespace neighboredPartialBlock {
// launch <<<2, 64>>> inout(100) sums(2) 100
__global__ void defective(int* all, int* partials, int n) {
  int* data = all + blockIdx.x * blockDim.x;
  if (globalX() > n) return;
  for (int stride = 1; stride < blockDim.x; stride *= 2) {
    if (threadIdx.x % (2 * stride) == 0) data[threadIdx.x] += data[threadIdx.x + stride];  // want out-of-bounds
    __syncthreads();
  }
  if (threadIdx.x == 0) partials[blockIdx.x] = data[0];
}
__global__ void repaired(int* all, int* partials, int n) {
  int* data = all + blockIdx.x * blockDim.x;
  for (int stride = 1; stride < blockDim.x; stride *= 2) {
    if (threadIdx.x % (2 * stride) == 0 && globalX() + stride < n) data[threadIdx.x] += data[threadIdx.x + stride];
    __syncthreads();
  }
  if (threadIdx.x == 0) partials[blockIdx.x] = data[0];
}
}  // namespace neighboredPartialBlock

namespace neighboredLessPartialBlock {
// launch <<<2, 64>>> inout(100) sums(2) 100
__global__ void defective(int* all, int* partials, int n) {
  int* data = all + blockIdx.x * blockDim.x;
  if (globalX() > n) return;
  for (int stride = 1; stride < blockDim.x; stride *= 2) {
    int i = 2 * stride * threadIdx.x;
    if (i < blockDim.x) data[i] += data[i + stride];  // want out-of-bounds
    __syncthreads();
  }
  if (threadIdx.x == 0) partials[blockIdx.x] = data[0];
}
__global__ void repaired(int* all, int* partials, int n) {
  int* data = all + blockIdx.x * blockDim.x;
  for (int stride = 1; stride < blockDim.x; stride *= 2) {
    int i = 2 * stride * threadIdx.x;
    if (i < blockDim.x && data + i + stride < all + n) data[i] += data[i + stride];
    __syncthreads();
  }
  if (threadIdx.x == 0) partials[blockIdx.x] = data[0];
}
}  // namespace neighboredLessPartialBlock

namespace interleavedPartialBlock {
// launch <<<2, 64>>> inout(100) sums(2) 100
__global__ void defective(int* all, int* partials, int n) {
  int* data = all + blockIdx.x * blockDim.x;
  if (globalX() >= n) return;
  for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
    if (threadIdx.x < stride) data[threadIdx.x] += data[threadIdx.x + stride];  // want out-of-bounds "read past the end of all"
    __syncthreads();
  }
  if (threadIdx.x == 0) partials[blockIdx.x] = data[0];
}
__global__ void repaired(int* all, int* partials, int n) { foldAndSum(all, n, 1, partials); }
}  // namespace interleavedPartialBlock

namespace oddBlockCountDropsData {
// launch <<<1, 64>>> inout(192) sums(1) 192
__global__ void defective(int* all, int* partials, int n) {  // want wrong-answer
  foldAndSum(all, n, 2, partials);
}
// launch <<<2, 64>>> inout(192) sums(2) 192
__global__ void repaired(int* all, int* partials, int n) { foldAndSum(all, n, 2, partials); }
}  // namespace oddBlockCountDropsData

namespace unrollingDropsTail {
// launch <<<2, 64>>> inout(800) sums(2) 800
__global__ void defective(int* all, int* partials, int n) {  // want wrong-answer
  int* data = all + blockIdx.x * blockDim.x * 8;
  if (data + threadIdx.x + 7 * blockDim.x < all + n) {
    for (int part = 1; part < 8; part++) data[threadIdx.x] += data[threadIdx.x + part * blockDim.x];
  }
  __syncthreads();
  sumInPlace(data, blockDim.x, partials);
}
__global__ void repaired(int* all, int* partials, int n) { foldAndSum(all, n, 8, partials); }
}  // namespace unrollingDropsTail

namespace volatileLastWarp {
// launch <<<2, 64>>> inout(128) sums(2)
__global__ void defective(int* all, int* partials) {
  volatile int* data = all + blockIdx.x * blockDim.x;
  if (threadIdx.x >= 32) return;
  for (int stride = 32; stride > 0; stride /= 2) data[threadIdx.x] += data[threadIdx.x + stride];  // want warp-race
  if (threadIdx.x == 0) partials[blockIdx.x] = data[0];
}
__global__ void repaired(int* all, int* partials) {
  int* data = all + blockIdx.x * blockDim.x;
  if (threadIdx.x >= 32) return;
  for (int stride = 32; stride > 0; stride /= 2) {
    if (threadIdx.x < stride) data[threadIdx.x] += data[threadIdx.x + stride];
    __syncwarp();
  }
  if (threadIdx.x == 0) partials[blockIdx.x] = data[0];
}
}  // namespace volatileLastWarp

namespace lastWarpNeeds64Threads {
// launch <<<1, 32, 128>>> in(32) sums(1)
__global__ void defective(const int* in, int* partials) {
  extern __shared__ int staged[];
  staged[threadIdx.x] = in[globalX()];
  __syncthreads();
  for (int stride = 32; stride > 0; stride /= 2) {
    if (threadIdx.x < stride) staged[threadIdx.x] += staged[threadIdx.x + stride];  // want out-of-bounds
    __syncwarp();
  }
  if (threadIdx.x == 0) partials[blockIdx.x] = staged[0];
}
__global__ void repaired(const int* in, int* partials) {
  extern __shared__ int staged[];
  staged[threadIdx.x] = in[globalX()];
  __syncthreads();
  sumInPlace(staged, blockDim.x, partials);
}
}  // namespace lastWarpNeeds64Threads
