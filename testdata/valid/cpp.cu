// C++ that kernel files use, and that compiles to hidden reads and writes.
#include <algorithm>
#include <cassert>
#include <cmath>
#include <complex>
#include <iostream>
#include <limits>
#include <memory>
#include <string>
#include <vector>

// Host code that is never run must still load.
std::string describe(std::shared_ptr<std::vector<int>> values) {
  auto copy = values;
  std::cout << copy->size() << std::endl;
  return std::to_string(copy->front());
}

namespace sharedObjectsWithConstructors {
struct Point {
  float x, y;
  __device__ Point() {}
  __device__ Point(float x, float y) : x(x), y(y) {}
};
__shared__ Point origin;
// launch <<<3, 64>>>
__global__ void valid() {
  __shared__ Point points[64];
  if (threadIdx.x == 0) origin = Point(0, 0);
  points[threadIdx.x] = Point(threadIdx.x, 1);
  __syncthreads();
  assert(points[63 - threadIdx.x].x == 63 - threadIdx.x + origin.x);
}
}  // namespace sharedObjectsWithConstructors

namespace sharedSpellings {
__shared__ int outside[32];
// launch <<<2, 32, 128>>>
__global__ void valid() {
  static __shared__ __align__(16) volatile int fixed[32];
  extern __shared__ __align__(16) unsigned char bytes[];
  extern __shared__ int words[];
  outside[threadIdx.x] = fixed[threadIdx.x] = words[threadIdx.x] = 7;
  __syncthreads();
  assert(bytes[4 * (31 - threadIdx.x)] == 7 && fixed[0] == outside[1]);
}
}  // namespace sharedSpellings

namespace tablesAndLiterals {
__device__ const int kSquares[] = {0, 1, 4, 9};
__device__ const char* kName = "abcd";
__managed__ int managed = 3;
// launch <<<2, 32>>>
__global__ void valid() {
  static const short kCubes[] = {0, 1, 8, 27};
  const int local[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19};
  int i = threadIdx.x % 4;
  const int* squares = kSquares;
  assert(squares[i] * local[i] == kCubes[i] && kName[i] == "abcd"[i] && managed == 3);
  assert(std::min(i, 9) == i && std::numeric_limits<float>::max() > std::abs(-1.5f));
}
}  // namespace tablesAndLiterals

namespace virtualCalls {
struct Shape {
  __device__ virtual int sides() const = 0;
};
struct Square : Shape {
  __device__ int sides() const override { return 4; }
};
struct Triangle : Shape {
  __device__ int sides() const override { return 3; }
};
// launch <<<1, 32>>>
__global__ void valid() {
  Square square;
  Triangle triangle;
  const Shape* shape = threadIdx.x % 2 ? static_cast<Shape*>(&square) : &triangle;
  assert(shape->sides() == 3 + threadIdx.x % 2);
}
}  // namespace virtualCalls

namespace builtInsByReference {
__device__ __attribute__((noinline)) unsigned volume(const dim3& extent) { return extent.x * extent.y * extent.z; }
// launch <<<(2,3,4), (4,2,2)>>>
__global__ void valid() {
  dim3 grid = gridDim;
  assert(volume(grid) == 24 && volume(blockDim) == 16 && std::max(threadIdx.x, blockDim.x) == 4);
}
}  // namespace builtInsByReference
