// What warptest doctor compiles and runs. SALT differs each time, so that no cache can answer for
// the compiler.
__global__ void trial(int* out) { out[threadIdx.x] = SALT + threadIdx.x; }
