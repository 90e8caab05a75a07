#include <stdio.h>

// One greeting, however many threads there are.
__global__ void printf_base() {
  if ((blockIdx.x | blockIdx.y | blockIdx.z | threadIdx.x | threadIdx.y | threadIdx.z) == 0)
    printf("Hello \n");
}

// A line from every thread, saying where it is.
__global__ void grid_block_Idx() {
  printf("block (%u,%u) thread (%u,%u)\n", blockIdx.x, blockIdx.y, threadIdx.x, threadIdx.y);
}
