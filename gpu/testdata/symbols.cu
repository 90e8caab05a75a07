__constant__ float weights[4];
static __device__ int calls = 10;
namespace table {
__device__ double last;
}

__global__ void weigh(float* out) {
  out[threadIdx.x] = 2 * weights[threadIdx.x];
  if (threadIdx.x == 0) table::last = calls++;
}

template <int kIndex>
__global__ void pick(float* out) {
  *out = weights[kIndex];
}
