// The whole sum in one launch, leaving the input alone. Threads add 16 bytes at a time in
// registers, warps by shuffles, and the block that finishes last gives the total.

constexpr unsigned kWarp = 32, kWholeWarp = 0xffffffff;

template <class T>
struct FourOf;
template <>
struct FourOf<int> {
  using type = int4;
};
template <>
struct FourOf<float> {
  using type = float4;
};

template <unsigned kLanes, class Total>
__device__ Total sumOverLanes(Total value) {
#pragma unroll
  for (unsigned distance = kLanes / 2; distance > 0; distance /= 2)
    value += __shfl_down_sync(kWholeWarp, value, distance);
  return value;
}

// The result is in thread 0.
template <unsigned kBlock, class Total>
__device__ Total sumOverBlock(Total value) {
  constexpr unsigned kWarps = kBlock / kWarp;
  __shared__ Total of_warp[kWarps];
  value = sumOverLanes<kWarp>(value);
  if (threadIdx.x % kWarp == 0) of_warp[threadIdx.x / kWarp] = value;
  __syncthreads();
  return threadIdx.x < kWarp ? sumOverLanes<kWarps>(of_warp[threadIdx.x % kWarps]) : 0;
}

// A block reads kLoads * kBlock vectors at a time, all in flight before the first is needed.
template <unsigned kBlock, unsigned kLoads, class Total, class T>
__device__ Total sumForThread(const T* __restrict__ data, size_t n) {
  using Four = typename FourOf<T>::type;
  size_t head = min(n, -size_t(data) % sizeof(Four) / sizeof(T));
  size_t fours = (n - head) / 4, tail = head + 4 * fours + threadIdx.x;
  T first = blockIdx.x == 0 && threadIdx.x < head ? data[threadIdx.x] : 0;
  T last = blockIdx.x == 0 && tail < n ? data[tail] : 0;

  auto* body = reinterpret_cast<const Four*>(data + head);
  Total sum = 0;
#pragma unroll 1
  for (size_t i = size_t(blockIdx.x) * kLoads * kBlock + threadIdx.x; i < fours;
       i += size_t(gridDim.x) * kLoads * kBlock) {
    Four v[kLoads];
#pragma unroll
    for (unsigned k = 0; k < kLoads; k++)
      v[k] = i + k * kBlock < fours ? __ldcs(&body[i + k * kBlock]) : Four{};
    Total part = 0;
#pragma unroll
    for (unsigned k = 0; k < kLoads; k++)
      part += (Total(v[k].x) + v[k].y) + (Total(v[k].z) + v[k].w);
    sum += part;
  }
  return sum + (Total(first) + last);
}

// Each of the two words of `tally` counts the blocks in its low bits and adds up one half of their
// sums above those. So one round trip to L2, with no fence, tells a block whether it is the last
// and what the others came to. The words are 0 before and after. There are fewer than 2^16 blocks.
template <unsigned kBlock, unsigned kLoads>
__global__ void __launch_bounds__(kBlock) reduceFast(const int* __restrict__ data, size_t n,
                                                     long long* total, unsigned long long* tally) {
  using Word = unsigned long long;
  constexpr unsigned kCountBits = 16;
  // Brings the words into L2 while the data is on its way.
  if (gridDim.x > 1 && blockIdx.x == 0 && threadIdx.x == 0) atomicAdd(&tally[0], 0);
  Word sum = sumOverBlock<kBlock>(sumForThread<kBlock, kLoads, long long>(data, n));
  if (threadIdx.x != 0) return;
  if (gridDim.x > 1) {
    auto add = [&](unsigned which, unsigned half) {
      Word mine = Word(half) << kCountBits | 1;
      return atomicAdd(&tally[which], mine) + mine;
    };
    auto isComplete = [](Word word) { return word % (1 << kCountBits) == gridDim.x; };
    Word high = add(1, sum >> 32), low = add(0, sum);
    if (!isComplete(low)) return;
    // Another block's two additions may have arrived in the other order.
    while (!isComplete(high)) high = atomicAdd(&tally[1], 0);
    atomicExch(&tally[0], 0);
    atomicExch(&tally[1], 0);
    sum = (high >> kCountBits << 32) + (low >> kCountBits);
  }
  *total = sum;
}

// The order of the additions depends only on the launch shape and the input's alignment, so the
// result repeats exactly. partials has a place for each block. *finished is 0 before and after.
template <unsigned kBlock, unsigned kLoads>
__global__ void __launch_bounds__(kBlock)
    reduceFastFloat(const float* __restrict__ data, size_t n, float* total, float* partials,
                    unsigned* finished) {
  float sum = sumOverBlock<kBlock>(sumForThread<kBlock, kLoads, float>(data, n));

  bool is_last = false;
  if (threadIdx.x == 0) {
    partials[blockIdx.x] = sum;
    __threadfence();
    is_last = atomicInc(finished, gridDim.x - 1) == gridDim.x - 1;
    __threadfence();
  }
  if (!__syncthreads_or(is_last)) return;

  sum = 0;
  for (unsigned block = threadIdx.x; block < gridDim.x; block += kBlock)
    sum += __ldcg(&partials[block]);
  sum = sumOverBlock<kBlock>(sum);
  if (threadIdx.x == 0) *total = sum;
}
