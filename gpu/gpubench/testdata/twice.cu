__global__ void twice(int* data, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) data[i] *= 2;
}

__global__ void forgetful(int* out) {}

__device__ int launches;

// Its first output stays in place, so only a run on a poisoned one shows that it has stopped.
__global__ void worksOnce(int* out) {
  if (launches++ == 0) *out = 1;
}

__global__ void countsLaunches(int* out) { *out = ++launches; }

// Each launch differs in the last bits, as a sum by atomics would.
__global__ void roundsDifferently(float* out) { *out = 1 + (++launches % 4) * 1e-6f; }

// Its one real value drifts, beside two that are masked.
__global__ void driftsBesideAMask(float* out) {
  out[0] = ++launches;
  out[1] = out[2] = -1e9f;
}

__global__ void spin(long long cycles) {
  for (long long start = clock64(); clock64() - start < cycles;) {
  }
}
