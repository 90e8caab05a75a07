// Four kinds of kernel, whose work is in proportion to n.

// Bound by the memory's bandwidth.
__global__ void stream(const float4* in, float4* out, size_t n) {
  size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i];
}

// Bound by scattered reads.
__global__ void gather(const float4* in, float4* out, size_t n) {
  size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i * 40503 % (1 << 24)];
}

// Bound by arithmetic.
__global__ void chain(const float4* in, float4* out, size_t n) {
  size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float x = i;
  for (int k = 0; k < 2000; k++) x = x * 0.999f + 1;
  out[i].x = x;
}

// Bound by atomics on a few words.
__global__ void count(const float4* in, float4* out, size_t n) {
  size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&out[i * 7 % 4096].x, 1.0f);
}
