// The smallest kernel whose launches can be counted.
__global__ void count(unsigned* counter) { *counter += 1; }
