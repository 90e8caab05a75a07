// c[iy * nx + ix] = a[iy * nx + ix] + b[iy * nx + ix], for ny rows of nx columns.

// Rows of blocks past the limit of a grid's Y go on in Z.
__device__ size_t blockRow() { return size_t(blockIdx.z) * gridDim.y + blockIdx.y; }

// A thread for each element, in two-dimensional blocks.
__global__ void sumMatrix2D(const float* a, const float* b, float* c, size_t nx, size_t ny) {
  size_t ix = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  size_t iy = blockRow() * blockDim.y + threadIdx.y;
  if (ix < nx && iy < ny) c[iy * nx + ix] = a[iy * nx + ix] + b[iy * nx + ix];
}

// A thread for each column, which it walks down.
__global__ void sumMatrix1D(const float* a, const float* b, float* c, size_t nx, size_t ny) {
  size_t ix = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (ix >= nx) return;
  for (size_t iy = 0; iy < ny; iy++) c[iy * nx + ix] = a[iy * nx + ix] + b[iy * nx + ix];
}

// A thread for each element, in blocks that each lie along one row.
__global__ void sumMatrixMixed(const float* a, const float* b, float* c, size_t nx, size_t ny) {
  size_t ix = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  size_t iy = blockRow();
  if (ix < nx && iy < ny) c[iy * nx + ix] = a[iy * nx + ix] + b[iy * nx + ix];
}
