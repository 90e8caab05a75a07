__global__ void plain(int* out) { *out = 1; }

static __global__ void hidden(int* out) { *out = 2; }

extern "C" __global__ void cLinkage(int* out) { *out = 3; }

namespace outer::inner {
__global__ void nested(int* out) { *out = 4; }
}  // namespace outer::inner

namespace {
__global__ void anonymous(int* out) { *out = 5; }
}  // namespace

template <class T, int kValue>
__global__ void constant(T* out) {
  *out = kValue;
}

__global__ void overloaded(int* out) { *out = 8; }
__global__ void overloaded(float* out) { *out = 9; }

#define MAKE_KERNEL(name) \
  __global__ void made##name(int* out) { *out = 10; }
MAKE_KERNEL(ByMacro)

__device__ void helper(int* out) { *out = 11; }
