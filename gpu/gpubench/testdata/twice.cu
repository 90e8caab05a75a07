// Doubles data in place. It traps unless the data is as the benchmark gave it.
__global__ void twice(int* data, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  if (data[i] != 1) __trap();
  data[i] *= 2;
}

__global__ void forgetful(int* out) {}
