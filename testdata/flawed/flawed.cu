// Defects for each of compute-sanitizer's tools, and a kernel with none.

__global__ void unguarded(const float* x, float* y) { y[threadIdx.x + 1] = x[threadIdx.x]; }

__global__ void reverse(const float* x, float* y) {
  __shared__ float tile[64];
  tile[threadIdx.x] = x[threadIdx.x];
  y[threadIdx.x] = tile[63 - threadIdx.x];
}

__global__ void accumulate(const float* x, float* y) { y[threadIdx.x] += x[threadIdx.x]; }

__global__ void halfMask(const float* x, float* y) {
  y[threadIdx.x] = x[threadIdx.x];
  if (threadIdx.x % 32 < 17) __syncwarp(0xffff);
}

__global__ void skewed(const float* x, float* y) {
  if (threadIdx.x == 0) *reinterpret_cast<float2*>(y + 1) = make_float2(x[0], x[1]);
}

__global__ void copy(const float* x, float* y) { y[threadIdx.x] = x[threadIdx.x]; }
