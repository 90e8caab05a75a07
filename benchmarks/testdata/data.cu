// Makes and checks arrays on the device, since the largest would take the host seconds each time.
// Every element is a hash of its index, so a check needs no copy of the input.

__device__ unsigned hashOf(size_t index, unsigned seed) {
  size_t x = (index + 1) * 0x9e3779b97f4a7c15 + seed * 0xd1b54a32d192ed03;
  x = (x ^ x >> 32) * 0xd6e8feb86659fd93;
  return x >> 32;
}

// From -1 to 1, with 24 bits that differ.
__device__ float floatOf(size_t index, unsigned seed) {
  return (int(hashOf(index, seed) >> 8) - (1 << 23)) / float(1 << 23);
}

template <class Visit>
__device__ void forEach(size_t n, Visit visit) {
  size_t threads = size_t(gridDim.x) * blockDim.x;
  for (size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x; i < n; i += threads) visit(i);
}

// Adds up term(i) over all i below n.
template <class Term>
__device__ void tallyUp(size_t n, unsigned long long* tally, Term term) {
  unsigned long long mine = 0;
  forEach(n, [&](size_t i) { mine += term(i); });
  if (mine) atomicAdd(tally, mine);
}

__global__ void fillFloats(float* data, size_t n, unsigned seed) {
  forEach(n, [&](size_t i) { data[i] = floatOf(i, seed); });
}

// From 0 to 255.
__global__ void fillInts(int* data, size_t n, unsigned long long* total) {
  tallyUp(n, total, [&](size_t i) { return data[i] = hashOf(i, 0) >> 24; });
}

// Of the arrays with seeds 0 and 1.
__global__ void countWrongSums(const float* sum, size_t n, unsigned long long* wrong) {
  tallyUp(n, wrong, [&](size_t i) { return sum[i] != floatOf(i, 0) + floatOf(i, 1); });
}

// Of the array with seed 0. With one row, this checks a copy.
__global__ void countWrongTransposed(const float* out, size_t rows, size_t columns,
                                     unsigned long long* wrong) {
  tallyUp(rows * columns, wrong,
          [&](size_t i) { return out[i] != floatOf(i % rows * columns + i / rows, 0); });
}
