#include "case.cuh"

CASE(indices) {
  put(threadIdx.x, threadIdx.y, threadIdx.z, blockIdx.x, blockIdx.y, blockDim.x, blockDim.y,
      blockDim.z, gridDim.x, gridDim.z, warpSize);
}

template <int kPower, class T>
__device__ T raised(T base) {
  if constexpr (kPower == 0) {
    return 1;
  } else {
    return base * raised<kPower - 1>(base);
  }
}

CASE(templatesAndLambdas) {
  auto twice = [&](auto f) { return f(f(a)); };
  put(raised<5>(a), raised<3>(wide()), twice([=](unsigned v) { return v * b + c; }));
}

__device__ __noinline__ unsigned fibonacci(unsigned n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

CASE(recursionAndControlFlow) {
  unsigned steps = 0;
  for (unsigned n = a % 50 + 1; n != 1; steps++) n = n % 2 ? 3 * n + 1 : n / 2;
  put(fibonacci(a % 9), steps);
}

CASE(vectorLayouts) {
  put(sizeof(char3), alignof(char4), alignof(short2), sizeof(short3), alignof(ushort4),
      alignof(int2), sizeof(float3), alignof(float3), alignof(float4), alignof(double2),
      sizeof(double3), alignof(longlong2), sizeof(dim3));
}

CASE(vectorValues) {
  uint4 loaded = reinterpret_cast<const uint4*>(inputs)[t];
  put(make_uchar4(a, b, c, t), make_short2(a, b), make_float2(1, t), loaded.x, loaded.y, loaded.z,
      loaded.w);
}

struct Box {
  float3 corner;
  short sides[3];
};

__device__ __noinline__ Box grown(Box box, short by) {
  for (short& side : box.sides) side += by;
  return box;
}

CASE(structsByValue) {
  Box box = grown({{1, 2, float(t)}, {short(a), short(b), short(c)}}, 7);
  put(box.corner.z, box.sides[0], box.sides[1], box.sides[2]);
}

CASE(localArrays) {
  unsigned char counts[16] = {};
  for (int i = 0; i < 32; i += 4) counts[a >> i & 15]++;
  put(counts[b % 16], counts[0]);
}

__constant__ int kPrimes[] = {2, 3, 5, 7, 11};
__device__ unsigned per_thread[kThreads];

CASE(constantAndDeviceVariables) {
  per_thread[t] = a * kPrimes[b % 5];
  __syncthreads();
  put(per_thread[t ^ 63]);
}

CASE(staticAndDynamicShared) {
  __shared__ unsigned short halves[2][64];
  extern __shared__ double doubles[];
  halves[0][t % 64] = a, halves[1][t % 64] = b, doubles[t % 64] = t;
  __syncthreads();
  put(halves[lane % 2][c % 64], doubles[b % 64]);
}

CASE(barrierVariants) {
  int count = __syncthreads_count(a % 3 == 0), any = __syncthreads_or(t == 5),
      all = __syncthreads_and(t != 70);
  put(count, any != 0, all != 0);
}

CASE(barrierAfterEarlyReturn) {
  if (t % 64 >= 32) return;
  put(__syncthreads_count(t % 2));
}

CASE(hintedLoads) {
  const Input* in = inputs + (t ^ 1);
  put(__ldg(&in->a), __ldca(&in->b), __ldcg(&in->c), __ldcs(&in->x), __ldlu(&in->p),
      __ldcv(&in->q));
}

CASE(hintedStores) {
  auto* mine = reinterpret_cast<unsigned*>(common) + 4 * t;
  __stwb(mine, a), __stcg(mine + 1, b), __stcs(mine + 2, c), __stwt(mine + 3, t);
  __syncthreads();
  put(common[2 * (t ^ 1)], common[2 * (t ^ 1) + 1]);
}

CASE(memcpyAndMemset) {
  __shared__ char bytes[64][12];
  memset(bytes[t % 64], t, 12);
  memcpy(bytes[t % 64] + 1, &inputs[t].a, b % 8);
  unsigned long long first;
  memcpy(&first, bytes[t % 64], 8);
  put(first);
}
