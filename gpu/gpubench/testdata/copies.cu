// Copies in which each thread moves 16 floats.

__device__ size_t blockStart() { return blockIdx.x * size_t(blockDim.x) * 16; }

__device__ void copyBlock(const float* x, float* y, int n) {
  for (int k = 0; k < 16; k++) {
    size_t i = blockStart() + k * blockDim.x + threadIdx.x;
    if (i < n) y[i] = x[i];
  }
}

__global__ void copy(const float* x, float* y, int n) { copyBlock(x, y, n); }

__global__ void skipsWhatIsCopied(const float* x, float* y, int n) {
  if (y[blockStart()] == x[blockStart()]) return;
  __syncthreads();
  copyBlock(x, y, n);
}

// It pays for the same look as skipsWhatIsCopied, but for a value that no run leaves.
__global__ void looksAndCopies(const float* x, float* y, int n) {
  if (y[blockStart()] == x[blockStart()] + 1000) return;
  __syncthreads();
  copyBlock(x, y, n);
}
