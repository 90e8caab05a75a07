#include "index.cuh"

namespace noBoundCheck {
// launch <<<1, 1024>>> in(1000) in(1000) out(1000) 1000
__global__ void defective(const int* a, const int* b, int* sum, int n) {
  int i = globalX();
  sum[i] = a[i] + b[i];  // want out-of-bounds "argument 3 \(sum\), index 1000 of 1000"
}
__global__ void repaired(const int* a, const int* b, int* sum, int n) {
  int i = globalX();
  if (i < n) sum[i] = a[i] + b[i];
}
}  // namespace noBoundCheck

namespace guardOffByOne {
// launch <<<4, 256>>> in(1000) out(1000) 1000
__global__ void defective(const int* in, int* out, int n) {
  int i = globalX();
  if (i > n) return;
  out[i] = in[i];  // want out-of-bounds "block \(3,0,0\), thread \(232,0,0\)"
}
__global__ void repaired(const int* in, int* out, int n) {
  int i = globalX();
  if (i >= n) return;
  out[i] = in[i];
}
}  // namespace guardOffByOne

namespace haloBeforeStart {
// launch <<<4, 256>>> in(1024) out(1024)
__global__ void defective(const int* in, int* out) {
  int i = globalX();
  out[i] = in[i] - in[i - 1];  // want out-of-bounds "read before the start of in.*index -1 of 1024"
}
__global__ void repaired(const int* in, int* out) {
  int i = globalX();
  out[i] = in[i] - in[max(i - 1, 0)];
}
}  // namespace haloBeforeStart

namespace overrunIntoNeighbour {
// launch <<<1, 128>>> inout(128) inout(128) 128
__global__ void defective(int* real, int* imaginary, int n) {
  real[n + globalX()] = 0;  // want out-of-bounds "argument 1 \(real\), index 128 of 128"
}
__global__ void repaired(int* real, int* imaginary, int n) { imaginary[globalX()] = 0; }
}  // namespace overrunIntoNeighbour

namespace unsignedIndexWraps {
// launch <<<1, 64>>> in(64) out(64)
__global__ void defective(const int* in, int* out) {
  unsigned left = threadIdx.x - 1;
  out[threadIdx.x] = left >= 0 ? in[left] : 0;  // want out-of-bounds "index 4294967295 of 64"
}
__global__ void repaired(const int* in, int* out) { out[threadIdx.x] = threadIdx.x > 0 ? in[threadIdx.x - 1] : 0; }
}  // namespace unsignedIndexWraps

namespace swappedDimensions {
// launch <<<(4,2), (16,16)>>> in(2048) inout(2048) 64 32
__global__ void defective(const int* a, int* c, int nx, int ny) {
  int ix = globalX(), iy = globalY();
  if (ix < nx && iy < ny) c[ix * nx + iy] += a[ix * nx + iy];  // want out-of-bounds
}
__global__ void repaired(const int* a, int* c, int nx, int ny) {
  int ix = globalX(), iy = globalY();
  if (ix < nx && iy < ny) c[iy * nx + ix] += a[iy * nx + ix];
}
}  // namespace swappedDimensions

namespace naiveTransposeOfOddSize {
// launch <<<(2,2), (16,16)>>> in(400) out(400) 20
__global__ void defective(const int* in, int* out, int n) {
  int x = globalX(), y = globalY();
  out[y * n + x] = in[x * n + y];  // want out-of-bounds, race
}
__global__ void repaired(const int* in, int* out, int n) {
  int x = globalX(), y = globalY();
  if (x < n && y < n) out[y * n + x] = in[x * n + y];
}
}  // namespace naiveTransposeOfOddSize

namespace tiledTransposeOfRectangle {
// launch <<<(3,1), (16,16)>>> in(768) out(768) 16 48
__global__ void defective(const int* in, int* out, int rows, int columns) {
  __shared__ int tile[16][16];
  tile[threadIdx.y][threadIdx.x] = in[globalY() * columns + globalX()];
  __syncthreads();
  int x = blockIdx.y * 16 + threadIdx.x, y = blockIdx.x * 16 + threadIdx.y;
  out[y * columns + x] = tile[threadIdx.x][threadIdx.y];  // want out-of-bounds
}
__global__ void repaired(const int* in, int* out, int rows, int columns) {
  __shared__ int tile[16][16];
  tile[threadIdx.y][threadIdx.x] = in[globalY() * columns + globalX()];
  __syncthreads();
  int x = blockIdx.y * 16 + threadIdx.x, y = blockIdx.x * 16 + threadIdx.y;
  out[y * rows + x] = tile[threadIdx.x][threadIdx.y];
}
}  // namespace tiledTransposeOfRectangle

namespace nullPointer {
// launch <<<1, 32>>> out(32) nil
__global__ void defective(int* out, const int* bias) {
  out[threadIdx.x] = bias[threadIdx.x];  // want out-of-bounds "null pointer"
}
__global__ void repaired(int* out, const int* bias) { out[threadIdx.x] = bias ? bias[threadIdx.x] : 0; }
}  // namespace nullPointer

namespace hostPointer {
// launch <<<1, 32>>> host(32) out(32)
__global__ void defective(const int* in, int* out) {
  out[threadIdx.x] = in[threadIdx.x];  // want out-of-bounds "not to device memory"
}
// launch <<<1, 32>>> in(32) out(32)
__global__ void repaired(const int* in, int* out) { out[threadIdx.x] = in[threadIdx.x]; }
}  // namespace hostPointer

namespace stalePointer {
// launch <<<1, 32>>> freed(32) out(32)
__global__ void defective(const int* in, int* out) {
  out[threadIdx.x] = in[threadIdx.x];  // want use-after-free "read of in"
}
// launch <<<1, 32>>> in(32) out(32)
__global__ void repaired(const int* in, int* out) { out[threadIdx.x] = in[threadIdx.x]; }
}  // namespace stalePointer

namespace misalignedVector {
// launch <<<1, 32>>> in(132) out(32) 2
__global__ void defective(const int* in, int* out, int offset) {
  int4 v = reinterpret_cast<const int4*>(in + offset)[threadIdx.x];  // want misaligned "8 past a multiple of 16"
  out[threadIdx.x] = v.x + v.y + v.z + v.w;
}
__global__ void repaired(const int* in, int* out, int offset) {
  const int* v = in + offset + 4 * threadIdx.x;
  out[threadIdx.x] = v[0] + v[1] + v[2] + v[3];
}
}  // namespace misalignedVector

namespace vectorTail {
// launch <<<1, 32>>> in(126) out(32) 126
__global__ void defective(const int* in, int* out, int n) {
  int4 v = {};
  if (4 * threadIdx.x < n) v = reinterpret_cast<const int4*>(in)[threadIdx.x];  // want out-of-bounds "16-byte read past the end"
  out[threadIdx.x] = v.x + v.y + v.z + v.w;
}
__global__ void repaired(const int* in, int* out, int n) {
  int sum = 0;
  for (int i = 4 * threadIdx.x; i < min(4 * int(threadIdx.x) + 4, n); i++) sum += in[i];
  out[threadIdx.x] = sum;
}
}  // namespace vectorTail

namespace markerUsedAsIndex {
// launch <<<1, 64>>> zeros(128) in(64) zeros(64)
__global__ void defective(int* pairs, const int* in, int* others) {
  unsigned slot = threadIdx.x < 60 ? threadIdx.x : 0xffffffff;
  pairs[2 * size_t(slot)] = in[threadIdx.x];  // want out-of-bounds "far outside pairs.*index 8589934590 of 128"
}
__global__ void repaired(int* pairs, const int* in, int* others) {
  unsigned slot = threadIdx.x < 60 ? threadIdx.x : 0xffffffff;
  if (slot != 0xffffffff) pairs[2 * size_t(slot)] = in[threadIdx.x];
}
}  // namespace markerUsedAsIndex
