// Copies 256 bytes to or from the host array that its argument names. Each has 64, except "fits".
#include <stdlib.h>
#include <string.h>

#include <vector>

__constant__ int table[64];
int global[16];

__attribute__((noinline)) void upload(int* device, const void* host) {
  cudaMemcpy(device, host, 256, cudaMemcpyHostToDevice);
}

int main(int, char** argv) {
  auto is = [&](const char* array) { return strcmp(argv[1], array) == 0; };
  int *data, local[16] = {}, whole[64];
  cudaMalloc(&data, 256);
  if (is("unwritten")) cudaMemset(data, 0, 240), cudaMemcpy(whole, data, 256, cudaMemcpyDefault);
  cudaMemset(data, 0, 256);
  if (is("calloc")) upload(data, calloc(64, 1));
  if (is("realloc")) upload(data, realloc(malloc(256), 64));
  if (is("new")) upload(data, new int[64] + 48);
  if (is("vector")) upload(data, std::vector<int>(16).data());
  if (is("local")) cudaMemcpyAsync(local, data, 256, cudaMemcpyDeviceToHost);
  if (is("global")) cudaMemcpyToSymbol(table, global, 256);
  if (is("rows")) cudaMemcpy2D(local, 64, data, 64, 64, 4, cudaMemcpyDeviceToHost);
  if (is("fits")) upload(data, realloc(malloc(64), 256)), upload(data, whole);
  cudaFree(data);
}
