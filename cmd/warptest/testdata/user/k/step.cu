#include "../include/step.cuh"

__global__ void step(int* data) { data[threadIdx.x] += kStep; }
