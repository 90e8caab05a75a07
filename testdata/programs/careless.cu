// Makes the mistake that its argument names, and looks at no error.
#include <stdio.h>
#include <string.h>

__global__ void number(int* out) { out[threadIdx.x] = threadIdx.x; }

__global__ void reverse(int* out) {
  __shared__ int staged[64];
  staged[threadIdx.x] = threadIdx.x;
  out[threadIdx.x] = staged[63 - threadIdx.x];
}

int main(int, char** argv) {
  auto is = [&](const char* mistake) { return strcmp(argv[1], mistake) == 0; };
  int *data, back[128];
  cudaMalloc(&data, 64 * sizeof(int));
  number<<<1, is("shape") ? 2048 : is("overrun") ? 65 : 64>>>(data);
  if (is("race")) reverse<<<1, 64>>>(data);
  if (is("copy")) cudaMemcpy(back, data, sizeof back, cudaMemcpyDeviceToHost);
  if (is("dereference")) printf("%d\n", *data);
  if (is("twice")) cudaFree(data);
  if (!is("leak")) cudaFree(data);
  puts("done");
  return is("status") ? 7 : 0;
}
