// A program that knows nothing of warptest, for the recordings named "program" here.
#include <nvtx3/nvToolsExt.h>

#include <cstdio>

__global__ void scale(float* data, int stride) {
  data[(blockIdx.x * blockDim.x + threadIdx.x) * stride] *= 2;
}

template <int kLanes>
__global__ void someLanes(float* data) {
  if (threadIdx.x % 32 >= kLanes) return;
  float x = data[threadIdx.x];
  for (int i = 0; i < 1000; i++) x = x * x + 1;
  data[threadIdx.x] = x;
}

int main() {
  const int n = 1 << 22;
  static float host[n];
  float* data;
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaMalloc(&data, 8 * sizeof host);
  printf("sizes: 1,024 and \"%d\"\n", n);

  nvtxRangePushA("set up");
  cudaMemset(data, 0, 8 * sizeof host);
  cudaMemcpy(data, host, sizeof host, cudaMemcpyHostToDevice);
  nvtxRangePop();
  scale<<<n / 256, 256, 0, stream>>>(data, 8);
  someLanes<4><<<1, 64, 0, stream>>>(data);

  cudaGraph_t graph;
  cudaGraphExec_t replay;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  scale<<<n / 512, 256, 0, stream>>>(data, 1);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&replay, graph);
  cudaGraphLaunch(replay, stream);
  cudaMemcpy(host, data, sizeof host, cudaMemcpyDeviceToHost);
  printf("0,1,2,done\n");
}
