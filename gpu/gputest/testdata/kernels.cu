#include <stdio.h>

struct Pair {
  char tag;
  int value;
};

__device__ int launches;

// Copies n elements from wherever it is told to.
__global__ void copy(const float* in, float* out, int first, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[first + i] = in[first + i];
}

__global__ void everyByte(unsigned char* out, int* runs, int* own_runs, int n) {
  if (threadIdx.x < n) out[threadIdx.x] = threadIdx.x;
  if (threadIdx.x == 0) printf("run %d\n", ++*runs + ++*own_runs + ++launches);
}

__global__ void pairs(Pair* out, bool whole) {
  out[threadIdx.x].value = 1;
  if (whole) out[threadIdx.x].tag = 'x';
}

__global__ void strided(const float* in, float* out) {
  __shared__ float staged[64];
  staged[2 * threadIdx.x] = in[8 * threadIdx.x];
  __syncwarp();
  out[threadIdx.x] = staged[2 * threadIdx.x];
}

__global__ void lastWriter(int* out) { *out = threadIdx.x / 32; }

__global__ void lastWriterAllowed(int* out) {
  *out = threadIdx.x / 32;  // warptest:allow overflow, race
}

__global__ void laneId(unsigned* out) { asm volatile("mov.u32 %0, %%laneid;" : "=r"(*out)); }
