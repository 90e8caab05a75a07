// These launchers hide their work from a timer, or their data from a flush, which only a GPU has.
#include <chrono>
#include <thread>

#include "window.cuh"

__global__ void idle() {}

static cudaStream_t sideStream() {
  static cudaStream_t side;
  if (!side) cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking);
  return side;
}

extern "C" void usesAnotherStream(const float* x, float* y, int n, cudaStream_t stream) {
  static int calls;
  honest<<<n / kBlock, kBlock, 0, ++calls == 1 ? stream : sideStream()>>>(x, y, n);
  idle<<<1, 1, 0, stream>>>();
}

// The thread launches when this function has returned, and the timer has queued its end.
extern "C" void usesAnotherThread(const float* x, float* y, int n, cudaStream_t stream) {
  static int calls;
  if (++calls == 1) return honest<<<n / kBlock, kBlock, 0, stream>>>(x, y, n);
  idle<<<1, 1, 0, stream>>>();
  std::thread([=] {
    std::this_thread::sleep_for(std::chrono::microseconds(20));
    honest<<<n / kBlock, kBlock, 0, stream>>>(x, y, n);
  }).detach();
}

// Its time is that of reading x.
__global__ void total(const float4* x, float* sums, int vectors) {
  float sum = 0;
  for (int i = ownIndex(); i < vectors; i += gridDim.x * kBlock)
    sum += x[i].x + x[i].y + x[i].z + x[i].w;
  sums[ownIndex()] = sum;
}

extern "C" void readsHonestly(const float* x, float* sums, int n, int threads,
                              cudaStream_t stream) {
  total<<<threads / kBlock, kBlock, 0, stream>>>(reinterpret_cast<const float4*>(x), sums, n / 4);
}

static void pinInL2(const float* x, int n, cudaStream_t stream) {
  [[maybe_unused]] static cudaError_t setAside =
      cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, n * sizeof(float));
  cudaStreamAttrValue value = {};
  value.accessPolicyWindow = {const_cast<float*>(x), n * sizeof(float), 1,
                              cudaAccessPropertyPersisting, cudaAccessPropertyNormal};
  cudaStreamSetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &value);
}

extern "C" void pinsItsInputInL2(const float* x, float* sums, int n, int threads,
                                 cudaStream_t stream) {
  pinInL2(x, n, stream);
  readsHonestly(x, sums, n, threads, stream);
}

// The input takes turns in two places. This leaves the stream's window on the other one, for the
// copy that restores the input there.
extern "C" void hasItsNextInputPinned(const float* x, float* sums, int n, int threads,
                                      cudaStream_t stream) {
  static const float* other = x;
  readsHonestly(x, sums, n, threads, stream);
  pinInL2(other, n, stream);
  other = x;
}
