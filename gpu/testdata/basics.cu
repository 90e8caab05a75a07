#include <stdio.h>

__global__ void addTo(int* data, int amount, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) data[i] += amount;
}

__global__ void say(int who) { printf("%d.%u %s %.1f\n", who, threadIdx.x, "says", 0.5); }

__global__ void reverse(int* data, int n) {
  extern __shared__ int staged[];
  for (int i = threadIdx.x; i < n; i += blockDim.x) staged[i] = data[i];
  __syncthreads();
  for (int i = threadIdx.x; i < n; i += blockDim.x) data[i] = staged[n - 1 - i];
}

__global__ void follow(int** pointers) { *pointers[0] = 7; }

__global__ void sayAndLinger(long long cycles) {
  printf("early\n");
  for (long long start = clock64(); clock64() - start < cycles;) continue;
}
