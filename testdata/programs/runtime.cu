// The everyday runtime API. It prints the same on a GPU and on the simulator.
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "sum.h"

#define EXPECT(condition) \
  if (!(condition)) printf("line %d: %s is false\n", __LINE__, #condition), exit(3)
#define OK(call) EXPECT((call) == cudaSuccess)

constexpr int kCount = 100;
constexpr size_t kBytes = kCount * sizeof(int);
__constant__ int weights[2];
__device__ int calls;

struct Step {
  char unused;
  double amount;
};

template <class T>
__global__ void add(T* data, Step step, int n = kCount) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) data[i] += step.amount;
}

__global__ void weigh(int* data) {
  extern __shared__ int staged[];
  staged[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x] * weights[1];
  atomicAdd(&calls, 1);
}

__global__ void greet(int who) { printf("device %d\n", who); }

static int totalOnDevice(const int* data) {
  std::vector<int> copy(kCount);
  OK(cudaMemcpy(copy.data(), data, kBytes, cudaMemcpyDeviceToHost));
  return sum(copy);
}

static void devices() {
  int count = 0, warp = 0;
  cudaDeviceProp properties;
  OK(cudaGetDeviceCount(&count));
  OK(cudaGetDeviceProperties(&properties, 0));
  OK(cudaDeviceGetAttribute(&warp, cudaDevAttrWarpSize, 0));
  EXPECT(count > 0 && warp == 32 && properties.maxThreadsPerBlock == 1024);
  cudaError_t error = cudaSetDevice(count);
  printf("%d %s: %s\n", error, cudaGetErrorName(error), cudaGetErrorString(error));
  EXPECT(cudaPeekAtLastError() == error && cudaGetLastError() == error);
  OK(cudaGetLastError());
  void* huge;
  EXPECT(cudaMalloc(&huge, size_t{1} << 50) == cudaErrorMemoryAllocation);
  EXPECT(cudaGetLastError() == 2);
}

static void memory(int* data) {
  int *pinned, *mapped, *managed;
  OK(cudaHostAlloc(&pinned, kBytes, cudaHostAllocMapped));
  OK(cudaHostGetDevicePointer(&mapped, pinned, 0));
  OK(cudaMallocManaged(&managed, kBytes));
  for (int i = 0; i < kCount; i++) pinned[i] = managed[i] = i;
  add<<<2, 64>>>(mapped, {0, 1});
  add<int><<<dim3(4), dim3(32)>>>(managed, Step{0, 2}, kCount - 1);
  OK(cudaDeviceSynchronize());
  OK(cudaMemcpy(data, managed, kBytes, cudaMemcpyDefault));
  printf("memory %d %d %d\n", pinned[99], managed[99], totalOnDevice(data));
  OK(cudaFreeHost(pinned));
  OK(cudaFree(managed));

  char *rows, text[2][4] = {"abc", "def"}, back[2][8] = {};
  size_t pitch;
  OK(cudaMallocPitch((void**)&rows, &pitch, 3, 2));
  OK(cudaMemcpy2D(rows, pitch, text, 4, 3, 2, cudaMemcpyHostToDevice));
  OK(cudaMemset2D(rows + 1, pitch, '-', 1, 2));
  OK(cudaMemcpy2D(back, 8, rows, pitch, 3, 2, cudaMemcpyDeviceToHost));
  printf("rows %s %s\n", back[0], back[1]);
  OK(cudaFree(rows));
}

static void symbols(int* data) {
  int three = 3, seen = 0, first = 0;
  OK(cudaMemcpyToSymbol(weights, &three, sizeof three, sizeof(int)));
  void* args[] = {&data};
  OK(cudaLaunchKernel((void*)weigh, 1, kCount, args, kBytes));
  OK(cudaMemcpyFromSymbol(&seen, calls, sizeof seen));
  OK(cudaMemcpy(&first, data, sizeof first, cudaMemcpyDeviceToHost));
  printf("symbols %d %d\n", seen, first);
}

static void graphs(int* data) {
  cudaStream_t stream;
  cudaEvent_t start, end;
  cudaGraph_t graph;
  cudaGraphExec_t replay;
  OK(cudaStreamCreate(&stream));
  OK(cudaEventCreate(&start));
  OK(cudaEventCreate(&end));
  OK(cudaMemsetAsync(data, 0, kBytes, stream));
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  for (int amount : {1, 10}) add<<<1, 128, 0, stream>>>(data, {0, double(amount)});
  OK(cudaStreamEndCapture(stream, &graph));
  OK(cudaGraphInstantiate(&replay, graph, nullptr, nullptr, 0));
  EXPECT(totalOnDevice(data) == 0);
  OK(cudaEventRecord(start, stream));
  for (int i = 0; i < 3; i++) OK(cudaGraphLaunch(replay, stream));
  OK(cudaEventRecord(end, stream));
  OK(cudaEventSynchronize(end));
  float elapsed = -1;
  OK(cudaEventElapsedTime(&elapsed, start, end));
  EXPECT(elapsed > 0);
  printf("graphs %d\n", totalOnDevice(data));
  OK(cudaGraphExecDestroy(replay));
  OK(cudaGraphDestroy(graph));
  OK(cudaStreamDestroy(stream));
}

int main(int argc, char** argv) {
  int who = 0, *data;
  EXPECT(scanf("%d", &who) == 1);
  printf("%d arguments, the last %s, and %s\n", argc - 1, argv[argc - 1], GREETING);
  devices();
  OK(cudaMalloc(&data, kBytes));
  memory(data);
  symbols(data);
  graphs(data);
  greet<<<1, 1>>>(who);
  OK(cudaDeviceSynchronize());
  printf("host");
  OK(cudaDeviceReset());
}
