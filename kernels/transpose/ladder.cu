// out[column][row] = in[row][column], for an input of rows x columns.
// Thread x runs along a row of the output, so writes are contiguous.

// Rows of blocks past the limit of a grid's Y go on in Z.
__device__ size_t blockRow() { return size_t(blockIdx.z) * gridDim.y + blockIdx.y; }

// A thread for each element. Neighbouring threads read a whole row apart.
__global__ void transposeParallelPerElement(const float* in, float* out, size_t rows,
                                            size_t columns) {
  size_t row = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  size_t column = blockRow() * blockDim.y + threadIdx.y;
  if (row < rows && column < columns) out[column * rows + row] = in[row * columns + column];
}

template <unsigned kTile, unsigned kPadding>
__device__ void transposeThroughTile(const float* in, float* out, size_t rows, size_t columns) {
  __shared__ float tile[kTile][kTile + kPadding];
  size_t top = size_t(blockIdx.x) * kTile, left = blockRow() * kTile;
  unsigned x = threadIdx.x, y = threadIdx.y;
  if (top + y < rows && left + x < columns) tile[y][x] = in[(top + y) * columns + left + x];
  __syncthreads();
  if (top + x < rows && left + y < columns) out[(left + y) * rows + top + x] = tile[x][y];
}

// A block turns a tile over in shared memory, so reads are contiguous too.
template <unsigned kTile>
__global__ void transposeParallelPerElementTiled(const float* in, float* out, size_t rows,
                                                 size_t columns) {
  transposeThroughTile<kTile, 0>(in, out, rows, columns);
}

// One more word in each row of the tile spreads its columns over the banks.
template <unsigned kTile>
__global__ void transposePadded(const float* in, float* out, size_t rows, size_t columns) {
  transposeThroughTile<kTile, 1>(in, out, rows, columns);
}
