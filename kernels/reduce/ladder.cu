// Five steps towards a fast sum. Each adds up data in place, so destroys it, and leaves one partial
// sum for each block. Blocks are a power of two in size.

// A block's share of the data, which for the last block is short, or empty.
struct Share {
  int* data;
  unsigned count;

  __device__ Share(int* all, size_t n, unsigned per_block) {
    size_t first = min(size_t(blockIdx.x) * per_block, n);
    data = all + first;
    count = min(n - first, size_t(per_block));
  }

  __device__ void add(unsigned to, unsigned from) {
    if (from < count) data[to] += data[from];
  }

  // Leaves in the first blockDim.x elements the sums of every blockDim.x-th one.
  template <unsigned kParts>
  __device__ void fold() {
    if (threadIdx.x >= count) return;
    int sum = 0;
#pragma unroll
    for (unsigned part = 0; part < kParts; part++) {
      unsigned i = part * blockDim.x + threadIdx.x;
      sum += i < count ? data[i] : 0;
    }
    data[threadIdx.x] = sum;
  }

  // Adds the upper half to the lower until no more than `until` elements are left.
  __device__ void halve(unsigned until) {
    for (unsigned stride = blockDim.x / 2; stride >= until; stride /= 2) {
      if (threadIdx.x < stride) add(threadIdx.x, threadIdx.x + stride);
      __syncthreads();
    }
  }

  __device__ void finish(int* partials) {
    if (threadIdx.x == 0) partials[blockIdx.x] = count > 0 ? data[0] : 0;
  }
};

// The stride doubles, and every other surviving thread adds its neighbour.
__global__ void reduceNeighbored(int* data, int* partials, size_t n) {
  Share share(data, n, blockDim.x);
  for (unsigned stride = 1; stride < blockDim.x; stride *= 2) {
    if (threadIdx.x % (2 * stride) == 0) share.add(threadIdx.x, threadIdx.x + stride);
    __syncthreads();
  }
  share.finish(partials);
}

// The same pairs go to the lowest threads, so whole warps fall idle and few diverge.
__global__ void reduceNeighboredLess(int* data, int* partials, size_t n) {
  Share share(data, n, blockDim.x);
  for (unsigned stride = 1; stride < blockDim.x; stride *= 2) {
    unsigned i = 2 * stride * threadIdx.x;
    share.add(i, i + stride);
    __syncthreads();
  }
  share.finish(partials);
}

// The stride halves instead, so neighbouring threads touch neighbouring elements.
__global__ void reduceInterleaved(int* data, int* partials, size_t n) {
  Share share(data, n, blockDim.x);
  share.halve(1);
  share.finish(partials);
}

// A block first folds two blocks' worth of data, so no thread is idle from the start.
__global__ void reduceUnrolling2(int* data, int* partials, size_t n) {
  Share share(data, n, 2 * blockDim.x);
  share.fold<2>();
  __syncthreads();
  share.halve(1);
  share.finish(partials);
}

// It folds eight, and the last warp's steps are unrolled, with no barrier for the whole block.
__global__ void reduceUnrolling8(int* data, int* partials, size_t n) {
  Share share(data, n, 8 * blockDim.x);
  share.fold<8>();
  __syncthreads();
  share.halve(64);
  if (threadIdx.x >= 32) return;
#pragma unroll
  for (unsigned stride = 32; stride > 0; stride /= 2) {
    if (threadIdx.x < stride && stride < blockDim.x) share.add(threadIdx.x, threadIdx.x + stride);
    __syncwarp();
  }
  share.finish(partials);
}
