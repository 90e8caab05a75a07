// c[i] = a[i] + b[i]

// A thread for each element.
__global__ void vectorAdd(const float* a, const float* b, float* c, size_t n) {
  size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}

// The same in blocks of 1024, the largest there are.
constexpr unsigned kSumArraysBlock = 1024;

__global__ void __launch_bounds__(kSumArraysBlock)
    sumArraysGPU(const float* a, const float* b, float* sum, size_t n) {
  size_t i = size_t(blockIdx.x) * kSumArraysBlock + threadIdx.x;
  if (i < n) sum[i] = a[i] + b[i];
}

// Four elements to a thread, which keeps four times the bytes in flight: as one 16-byte access
// where the arrays allow it, and otherwise as four that are each coalesced across the block.
__device__ void addFours(const float* __restrict__ a, const float* __restrict__ b,
                         float* __restrict__ c, size_t n) {
  size_t first = size_t(blockIdx.x) * blockDim.x * 4;
  bool aligned = (size_t(a) | size_t(b) | size_t(c)) % sizeof(float4) == 0;
  if (aligned && first + blockDim.x * 4 <= n) {
    float4 x = __ldg(reinterpret_cast<const float4*>(a + first) + threadIdx.x);
    float4 y = __ldg(reinterpret_cast<const float4*>(b + first) + threadIdx.x);
    reinterpret_cast<float4*>(c + first)[threadIdx.x] =
        make_float4(x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w);
    return;
  }
  float sums[4];
#pragma unroll
  for (unsigned k = 0; k < 4; k++) {
    size_t i = first + k * blockDim.x + threadIdx.x;
    sums[k] = i < n ? a[i] + b[i] : 0;
  }
#pragma unroll
  for (unsigned k = 0; k < 4; k++) {
    size_t i = first + k * blockDim.x + threadIdx.x;
    if (i < n) c[i] = sums[k];
  }
}

__global__ void vectorAddFast(const float* __restrict__ a, const float* __restrict__ b,
                              float* __restrict__ c, size_t n) {
  addFours(a, b, c, n);
}

// Asks for whole 16-byte pieces to be brought into L2. Before Hopper it does nothing.
__device__ void prefetch(const float* from, unsigned bytes) {
#if __CUDA_ARCH__ >= 900 && !defined(__WARPTEST_SIM__)
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(size_t(from) / 16 * 16),
               "r"(bytes));
#endif
}

// For arrays larger than L2. Each block also asks, in one piece, for the inputs of a block
// kAheadKiB further on. Reads then reach the memory in order and in long runs, and few threads need
// to be resident.
template <unsigned kAheadKiB>
__global__ void vectorAddAhead(const float* __restrict__ a, const float* __restrict__ b,
                               float* __restrict__ c, size_t n) {
  size_t ahead = size_t(blockIdx.x) * blockDim.x * 4 + kAheadKiB * 1024 / sizeof(float);
  if (threadIdx.x == 0 && ahead + blockDim.x * 4 <= n) {
    prefetch(a + ahead, blockDim.x * sizeof(float4));
    prefetch(b + ahead, blockDim.x * sizeof(float4));
  }
  addFours(a, b, c, n);
}
