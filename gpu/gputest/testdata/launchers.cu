#include <stdio.h>

static __global__ void scale(const float* x, float* y, float a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i];
}

extern "C" cudaError_t launch_scale(const float* x, float* y, float a, int n, cudaStream_t stream) {
  if (n < 0) return cudaErrorInvalidValue;
  scale<<<n / 256 + 1, 256, 0, stream>>>(x, y, a, n);
  return cudaGetLastError();
}

// More arguments than there are registers, and no stream.
extern "C" void launch_total(int a, double b, long c, short d, char e, float f, unsigned g, int h,
                             int i, const float* x, float* y) {
  scale<<<1, 1>>>(x, y, a + b + c + d + e + f + g + h + i, 1);
}

// Right only where both arrays start at a multiple of four elements, and n is one too.
__global__ void copyFours(const float* x, float* y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n / 4) ((float4*)y)[i] = ((const float4*)x)[i];
}
