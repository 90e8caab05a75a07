// CUB's device-wide add and sum behind a C interface. Each returns a cudaError_t.
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_transform.cuh>
#include <cuda/std/functional>
#include <cuda/std/tuple>

// CUB picks its index type from the count's, and is at its best with 32 bits.
template <class Call>
static int withCount(int device, size_t n, Call call) {
  if (cudaError_t error = cudaSetDevice(device)) return error;
  return n <= INT_MAX ? call(int(n)) : call((long long)n);
}

extern "C" int add(int device, cudaStream_t stream, const float* a, const float* b, float* c,
                   size_t n) {
  return withCount(device, n, [&](auto count) {
    return cub::DeviceTransform::Transform(cuda::std::make_tuple(a, b), c, count,
                                           cuda::std::plus<float>(), stream);
  });
}

// With no scratch, this only stores how much it needs.
extern "C" int sum(int device, cudaStream_t stream, void* scratch, size_t* scratch_bytes,
                   const int* data, long long* total, size_t n) {
  return withCount(device, n, [&](auto count) {
    return cub::DeviceReduce::Sum(scratch, *scratch_bytes, data, total, count, stream);
  });
}
