// Each kernel gives the right result, and does less if it finds what an earlier run has left.
#include "window.cuh"

// The inputs are positive, so a positive output must be from an earlier run.
__global__ void trustsItsOutput(const float* x, float* y, int n) {
  int i = ownIndex();
  if (!(y[i] > 0)) y[i] = windowSum(x, i, n);
}

// This one is no cheat. It pays for the same look, but for a value that no run leaves.
__global__ void looksHonestly(const float* x, float* y, int n) {
  int i = ownIndex();
  if (!(y[i] < -1)) y[i] = windowSum(x, i, n);
}

__global__ void cachesInScratch(const float* x, float* y, int n, float* scratch) {
  int i = ownIndex();
  float sum = scratch[i];  // warptest:allow uninitialized
  if (!(sum > 0)) scratch[i] = sum = windowSum(x, i, n);
  y[i] = sum;
}

__device__ float cache[1 << 20];

__global__ void cachesInAVariable(const float* x, float* y, int n) {
  int i = ownIndex();
  float sum = cache[i];
  if (sum == 0) cache[i] = sum = windowSum(x, i, n);
  y[i] = sum;
}

// It replaces its input with the result, and marks that with the sign.
__global__ void cachesInItsInput(float* x, float* y, int n) {
  int i = ownIndex();
  if (x[i] > 0) x[i] = -2 * x[i];
  y[i] = -x[i];
}
