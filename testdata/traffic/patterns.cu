// Ways for a warp to touch memory, whose counts must equal those that Nsight Compute recorded on
// the H100. Each runs as 4 blocks of 128 threads. in[i] is i * 7 % 101.

#define PATTERN(name) __global__ void name(const int* in, int* out, int one)

__device__ int global() { return blockIdx.x * blockDim.x + threadIdx.x; }

PATTERN(consecutive) { out[global()] = in[global()]; }

PATTERN(offsetByOne) { out[global() + one] = in[global() + one]; }

PATTERN(strideTwo) { out[2 * global()] = in[2 * global()]; }

PATTERN(strideOfASector) { out[global()] = in[8 * global()]; }

PATTERN(broadcast) { out[global()] = in[blockIdx.x]; }

PATTERN(reversed) { out[global() ^ 31] = in[511 - global()]; }

PATTERN(gather) { out[global()] = in[3 * in[global()]]; }

PATTERN(bytes) {
  reinterpret_cast<char*>(out)[global()] = reinterpret_cast<const char*>(in)[3 * global()];
}

PATTERN(pairs) {
  reinterpret_cast<int2*>(out)[global()] = reinterpret_cast<const int2*>(in)[global()];
}

PATTERN(quads) {
  reinterpret_cast<int4*>(out)[global()] = reinterpret_cast<const int4*>(in)[global()];
}

PATTERN(stridedQuads) {
  reinterpret_cast<int4*>(out)[2 * global()] = reinterpret_cast<const int4*>(in)[3 * global()];
}

PATTERN(arrayOfStructs) {
  reinterpret_cast<int3*>(out)[global()] = reinterpret_cast<const int3*>(in)[global()];
}

PATTERN(partialWarps) {
  if (global() < 300 && threadIdx.x % 3 == 0) out[global()] = in[global()];
}

PATTERN(bothBranches) {
  if (threadIdx.x % 2) {
    out[global()] = in[global()] * in[global() + 512];
  } else {
    out[global() + 512] = 0;
    __syncwarp(0x55555555);
  }
}

PATTERN(gridStrideLoop) {
#pragma unroll 1
  for (int i = global(); i < 1500 * one; i += gridDim.x * blockDim.x) out[i] = in[i];
}

PATTERN(divergentLoop) {
  int sum = 0;
#pragma unroll 1
  for (int i = 0; i < threadIdx.x % 7; i++) sum += in[512 * i + global()];
  out[global()] = sum;
}

PATTERN(branchInsideLoop) {
  int sum = 0;
#pragma unroll 1
  for (int i = 0; i < 6 * one; i++) {
    if ((threadIdx.x + i) % 3 == 0) sum += in[512 * i + global()];
    out[512 * i + global()] = sum;
  }
}

PATTERN(loopWithBreak) {
  int i = global();
#pragma unroll 1
  while (in[i] > 30) i += 3 * one;
  out[global()] = i;
}

PATTERN(nestedDivergentLoops) {
  int sum = 0;
#pragma unroll 1
  for (int i = 0; i < 1 + threadIdx.x % 3; i++) {
#pragma unroll 1
    for (int j = 0; j < (threadIdx.x + i) % 4; j++) sum += in[512 * j + global() + i];
    out[512 * i + global()] = sum;
  }
}

__device__ __attribute__((noinline)) int fetch(const int* __restrict__ in, int i) {
  return __ldg(in + i);
}

PATTERN(helperFromBothBranches) {
  out[global()] = threadIdx.x % 2 ? 3 * fetch(in, global()) : fetch(in, fetch(in, 2 * global()));
}

PATTERN(atomicsConsecutive) { atomicAdd(out + global(), one); }

PATTERN(atomicsScattered) { atomicAdd(out + 8 * global(), one); }

PATTERN(atomicsOffsetByOne) { atomicMax(out + global() + one, in[global()]); }

PATTERN(atomicsThatReturn) { out[4096 + global()] = atomicExch(out + 2 * global(), one); }

PATTERN(atomicsOnPairs) { atomicAdd(reinterpret_cast<unsigned long long*>(out) + global(), one); }

PATTERN(atomicsOfSomeLanes) {
  if (threadIdx.x % 3 == 0) atomicCAS(out + 4 * global(), 0, one);
}

PATTERN(atomicsOnOneWord) { atomicAdd(out, one); }

PATTERN(atomicsOnOneFloat) { atomicAdd(reinterpret_cast<float*>(out), one); }

PATTERN(atomicsIntoBins) { atomicAdd(out + in[global()], one); }

PATTERN(atomicsInFours) { atomicAdd(out + global() / 4, one); }

PATTERN(atomicsIntoCrowdedBins) { atomicAdd(out + in[global()] % 21, one); }

PATTERN(atomicsThatReturnFromCrowdedBins) {
  out[4096 + global()] = atomicAdd(out + in[global()] % 21, one);
}

PATTERN(atomicsOnCrowdedPairs) {
  atomicAdd(reinterpret_cast<unsigned long long*>(out) + in[global()] % 11, one);
}

PATTERN(atomicSumOfAWarp) { atomicAdd(out, in[global()]); }

PATTERN(atomicWideSumOfAWarp) {
  atomicAdd(reinterpret_cast<unsigned long long*>(out), in[global()]);
}

PATTERN(atomicMaximumOfAWarp) { atomicMax(out, in[global()]); }

PATTERN(atomicTickets) { out[1 + global()] = atomicAdd(out, one); }

PATTERN(atomicExchangesOnOneWord) { atomicExch(out, in[global()]); }

// Stores a T to shared memory at one index and loads it from another.
template <class T, class Store, class Load>
__device__ void throughShared(const int* in, int* out, Store store, Load load) {
  __shared__ T staged[16384 / sizeof(T)];
  unsigned t = threadIdx.x;
  staged[store(t)] = reinterpret_cast<const T*>(in)[global()];
  __syncthreads();
  reinterpret_cast<T*>(out)[global()] = staged[store(load(t))];
}

#define SHARED_PATTERN(name, T, store, load)                                                      \
  PATTERN(name) {                                                                                 \
    throughShared<T>(in, out, [](unsigned t) { return store; }, [](unsigned t) { return load; }); \
  }

SHARED_PATTERN(sharedConsecutive, int, t, t ^ 127)
SHARED_PATTERN(sharedStrideTwo, int, 2 * t, t ^ 127)
SHARED_PATTERN(sharedStrideThree, int, 3 * t, t ^ 127)
SHARED_PATTERN(sharedOneBank, int, 32 * t, t ^ 127)
SHARED_PATTERN(sharedBroadcast, int, t, t / 32)
SHARED_PATTERN(sharedBroadcastInOneBank, int, t, t % 4 * 32)
SHARED_PATTERN(sharedBytes, char, t, t * 5 % 128)
SHARED_PATTERN(sharedStridedShorts, short, 8 * t, t ^ 127)
SHARED_PATTERN(sharedPairs, int2, t, t ^ 127)
SHARED_PATTERN(sharedStridedPairs, int2, 4 * t, t ^ 127)
SHARED_PATTERN(sharedPairsInTwos, int2, 2 * t, t / 2)
SHARED_PATTERN(sharedQuads, int4, t, t ^ 127)
SHARED_PATTERN(sharedStridedQuads, int4, 2 * t, t ^ 127)
SHARED_PATTERN(sharedQuadsInTwos, int4, 4 * t, t / 2)
