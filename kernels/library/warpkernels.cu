// The catalog's subsampling step and reductions behind a C interface. `make lib` builds it.
#include "warpkernels.h"

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <memory>

#include "../reduce/ladder.cu"
#include "../subsample/subsample.cu"

#define RETURN_IF_ERROR(call) \
  if (cudaError_t error = (call)) return error

namespace {

// Both kinds of array report failure, where new or a vector would throw into a C caller.
struct DeviceInts {
  int* data = nullptr;
  cudaError_t allocate(size_t n) { return cudaMalloc(&data, n * sizeof(int)); }
  ~DeviceInts() { cudaFree(data); }
};

auto hostInts(size_t n) {
  return std::unique_ptr<int[], void (*)(void*)>((int*)malloc(n * sizeof(int)), free);
}

cudaError_t subsample(int* counters, const int* steps, int* lines, size_t n) {
  constexpr unsigned kBlock = 256;
  size_t bytes = n * sizeof(int);
  DeviceInts all;
  auto results = hostInts(2 * n);
  if (!results) return cudaErrorMemoryAllocation;
  RETURN_IF_ERROR(all.allocate(3 * n));
  RETURN_IF_ERROR(cudaMemcpy(all.data, counters, bytes, cudaMemcpyHostToDevice));
  RETURN_IF_ERROR(cudaMemcpy(all.data + n, lines, bytes, cudaMemcpyHostToDevice));
  RETURN_IF_ERROR(cudaMemcpy(all.data + 2 * n, steps, bytes, cudaMemcpyHostToDevice));
  deal_data<<<(n + kBlock - 1) / kBlock, kBlock>>>(all.data, all.data + 2 * n, all.data + n, n);
  RETURN_IF_ERROR(cudaGetLastError());
  RETURN_IF_ERROR(cudaMemcpy(results.get(), all.data, 2 * bytes, cudaMemcpyDeviceToHost));
  memcpy(counters, results.get(), bytes);
  memcpy(lines, results.get() + n, bytes);
  return cudaSuccess;
}

long long totalOf(const int* values, size_t n) {
  long long total = 0;
  for (size_t i = 0; i < n; i++) total += values[i];
  return total;
}

void printTotal(const char* name, long long total, std::chrono::steady_clock::time_point start) {
  std::chrono::duration<double, std::milli> elapsed = std::chrono::steady_clock::now() - start;
  printf("%-15s total %lld in %.3f ms\n", name, total, elapsed.count());
}

struct Step {
  const char* name;
  void (*kernel)(int*, int*, size_t);
  unsigned per_thread;
};

cudaError_t reduceAll() {
#ifdef __WARPTEST_SIM__
  constexpr size_t kCount = 1 << 18;
#else
  constexpr size_t kCount = 1 << 24;
#endif
  constexpr unsigned kBlock = 512;
  int device;
  cudaDeviceProp properties;
  RETURN_IF_ERROR(cudaGetDevice(&device));
  RETURN_IF_ERROR(cudaGetDeviceProperties(&properties, device));
  printf("device %d: %s\n", device, properties.name);

  auto values = hostInts(kCount), sums = hostInts(kCount / kBlock);
  if (!values || !sums) return cudaErrorMemoryAllocation;
  for (size_t i = 0; i < kCount; i++) values[i] = unsigned(i * 2654435761u) >> 24;
  auto start = std::chrono::steady_clock::now();
  printTotal("host", totalOf(values.get(), kCount), start);

  DeviceInts data, partials;
  RETURN_IF_ERROR(data.allocate(kCount));
  RETURN_IF_ERROR(partials.allocate(kCount / kBlock));
  for (Step step :
       {Step{"neighbored", reduceNeighbored, 1}, Step{"neighboredLess", reduceNeighboredLess, 1},
        Step{"interleaved", reduceInterleaved, 1}, Step{"unrolling2", reduceUnrolling2, 2},
        Step{"unrolling8", reduceUnrolling8, 8}}) {
    unsigned blocks = kCount / kBlock / step.per_thread;
    RETURN_IF_ERROR(
        cudaMemcpy(data.data, values.get(), kCount * sizeof(int), cudaMemcpyHostToDevice));
    RETURN_IF_ERROR(cudaDeviceSynchronize());
    start = std::chrono::steady_clock::now();
    step.kernel<<<blocks, kBlock>>>(data.data, partials.data, kCount);
    RETURN_IF_ERROR(cudaGetLastError());
    RETURN_IF_ERROR(
        cudaMemcpy(sums.get(), partials.data, blocks * sizeof(int), cudaMemcpyDeviceToHost));
    printTotal(step.name, totalOf(sums.get(), blocks), start);
  }
  return cudaSuccess;
}

// Takes the error off the runtime too, or the next call would find it.
cudaError_t handled(cudaError_t error) { return cudaGetLastError(), error; }

}  // namespace

int compute(int* ratio_counter, int* vert_subsampling, int* remaining_lines, int number) {
  if (number == 0) return cudaSuccess;
  if (number < 0 || !ratio_counter || !vert_subsampling || !remaining_lines)
    return cudaErrorInvalidValue;
  return handled(subsample(ratio_counter, vert_subsampling, remaining_lines, number));
}

void paralleReduction(void) {
  if (cudaError_t error = handled(reduceAll()))
    fprintf(stderr, "paralleReduction: %s (%s)\n", cudaGetErrorName(error),
            cudaGetErrorString(error));
}

void PrintfHello(void) {
  for (int i = 0; i < 10; i++) printf("Hello from the host, %d\n", i);
}
