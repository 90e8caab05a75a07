// The whole sum in one launch, leaving the input alone. Threads add 16 bytes at a time in
// registers, warps by shuffles, and the block that finishes last adds up the blocks' sums. The
// order of the additions depends only on the launch shape and the input's alignment, so floats
// repeat exactly.

constexpr unsigned kWarp = 32, kWholeWarp = 0xffffffff;

template <class T>
struct alignas(16) Four {
  T x, y, z, w;
};

// The result is in thread 0. Blocks are whole warps.
template <class Total>
__device__ Total sumOverBlock(Total value) {
  __shared__ Total of_warp[kWarp];
  auto sumOverWarp = [&] {
    for (unsigned distance = kWarp / 2; distance > 0; distance /= 2)
      value += __shfl_down_sync(kWholeWarp, value, distance);
  };
  sumOverWarp();
  if (threadIdx.x % kWarp == 0) of_warp[threadIdx.x / kWarp] = value;
  __syncthreads();
  if (threadIdx.x < kWarp) {
    value = threadIdx.x < blockDim.x / kWarp ? of_warp[threadIdx.x] : 0;
    sumOverWarp();
  }
  return value;
}

template <class T, class Total>
__device__ Total sumForThread(const T* __restrict__ data, size_t n) {
  size_t thread = size_t(blockIdx.x) * blockDim.x + threadIdx.x,
         threads = size_t(gridDim.x) * blockDim.x;
  size_t head = min(n, -size_t(data) % sizeof(Four<T>) / sizeof(T));
  size_t fours = (n - head) / 4, tail = head + 4 * fours;
  Total sum = 0;
  if (thread < head) sum += data[thread];
  if (tail + thread < n) sum += data[tail + thread];

  auto* body = reinterpret_cast<const Four<T>*>(data + head);
  auto total = [](Four<T> v) { return (Total(v.x) + v.y) + (Total(v.z) + v.w); };
  size_t i = thread;
  // Four loads are in flight before the first is needed.
  for (; i + 3 * threads < fours; i += 4 * threads) {
    Four<T> a = body[i], b = body[i + threads], c = body[i + 2 * threads],
            d = body[i + 3 * threads];
    sum += (total(a) + total(b)) + (total(c) + total(d));
  }
  for (; i < fours; i += threads) sum += total(body[i]);
  return sum;
}

// partials has a place for each block. *finished is 0 before and after.
template <class T, class Total>
__global__ void reduceFast(const T* __restrict__ data, size_t n, Total* total, Total* partials,
                           unsigned* finished) {
  Total sum = sumOverBlock(sumForThread<T, Total>(data, n));

  bool is_last = false;
  if (threadIdx.x == 0) {
    partials[blockIdx.x] = sum;
    __threadfence();
    is_last = atomicInc(finished, gridDim.x - 1) == gridDim.x - 1;
    __threadfence();
  }
  if (!__syncthreads_or(is_last)) return;

  sum = 0;
  for (unsigned block = threadIdx.x; block < gridDim.x; block += blockDim.x)
    sum += __ldcg(&partials[block]);
  sum = sumOverBlock(sum);
  if (threadIdx.x == 0) *total = sum;
}
