// A padded 64 x 64 tile on 512 threads. Each thread has all eight of its loads in flight before its
// first store, and consecutive blocks walk along the output's rows.

constexpr unsigned kTile = 64, kThreads = 512, kRowsAtOnce = kThreads / kTile,
                   kPerThread = kTile / kRowsAtOnce;

__global__ void __launch_bounds__(kThreads)
    transposeFast(const float* __restrict__ in, float* __restrict__ out, size_t rows,
                  size_t columns) {
  __shared__ float tile[kTile][kTile + 1];
  size_t top = size_t(blockIdx.x) * kTile,
         left = (size_t(blockIdx.z) * gridDim.y + blockIdx.y) * kTile;
  if (top >= rows || left >= columns) return;
  unsigned height = min(rows - top, size_t(kTile)), width = min(columns - left, size_t(kTile));
  unsigned x = threadIdx.x % kTile, y = threadIdx.x / kTile;
  in += top * columns + left;
  out += left * rows + top;

  float values[kPerThread];
#pragma unroll
  for (unsigned i = 0; i < kPerThread; i++) {
    unsigned row = y + i * kRowsAtOnce;
    values[i] = row < height && x < width ? in[row * columns + x] : 0;
  }
#pragma unroll
  for (unsigned i = 0; i < kPerThread; i++) tile[y + i * kRowsAtOnce][x] = values[i];
  __syncthreads();
#pragma unroll
  for (unsigned i = 0; i < kPerThread; i++) {
    unsigned column = y + i * kRowsAtOnce;
    if (column < width && x < height) out[column * rows + x] = tile[x][column];
  }
}
