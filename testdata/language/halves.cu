#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "case.cuh"

#define FOUR_WAYS(f, value) f##_rn(value), f##_rz(value), f##_ru(value), f##_rd(value)

// Any bits at all, including infinities, NaNs and subnormals.
__device__ __half halfOf(unsigned bits) { return __ushort_as_half(bits); }
__device__ __nv_bfloat16 brainOf(unsigned bits) { return __ushort_as_bfloat16(bits); }

// Widening is exact, and leaves one kind of NaN.
template <class... T>
__device__ void putWidened(Case* c, T... values) {
  c->put(float(values)...);
}

CASE(halfConversions) {
  putWidened(this, FOUR_WAYS(__float2half, x), FOUR_WAYS(__int2half, int(a) >> b % 32),
             FOUR_WAYS(__float2half, x / 65536), __double2half(p));
}

CASE(halfToInteger) {
  put(FOUR_WAYS(__half2int, halfOf(a)), FOUR_WAYS(__half2uint, halfOf(a)),
      FOUR_WAYS(__half2short, halfOf(a)), __half2ll_rn(halfOf(a)));
}

CASE(halfArithmetic) {
  __half h = halfOf(a), i = halfOf(b), j = halfOf(c);
  putWidened(this, __hadd(h, i), __hsub(h, i), __hmul(h, i), __hfma(h, i, j), __hneg(h), __habs(h),
             __hmin(h, i), __hmax(h, i), __hadd_sat(h, i), __hmul_sat(h, i), __hfma_sat(h, i, j),
             __hfma_relu(h, i, j), hfloor(h), hrint(h));
}

CASE(halfOperators) {
  __half h = signedUnit(), i = 3, sum = h;
  sum += i;
  putWidened(this, sum, h - i, h * i, -h);
  put(h < i, h == h, __half2float(h) * 2.0f);
}

CASE(halfComparisons) {
  __half h = halfOf(a), i = halfOf(b);
  put(__heq(h, i), __hne(h, i), __hlt(h, i), __hle(h, i), __hgt(h, i), __hge(h, i), __hltu(h, i),
      __hneu(h, i), __hisnan(h), __hisinf(h));
}

CASE(halfPairs) {
  __half2 u = __floats2half2_rn(signedUnit(), unit() * 9),
          v = __halves2half2(__half(0.3f), __half(-7));
  put(__hadd2(u, v), u - v, __hmul2(u, v), __hfma2(u, v, u), __hneg2(u), __hmax2(u, v),
      __hgt2(u, v), __hbeq2(u, u), __half22float2(u), __low2half(u), __high2float(u),
      __lowhigh2highlow(u), __lows2half2(u, v), __half2half2(u.y), __float2half2_rn(unit()));
}

NEAR(halfFunctions, 1) {
  __half h = 4 * unit() + 1.25f;
  put(hsqrt(h), hrsqrt(h), hrcp(h), hexp(h), hexp2(h), hlog(h), hlog2(h), hsin(__half(unit())),
      __hdiv(h, __half(3)));
}

CASE(brainConversions) {
  putWidened(this, FOUR_WAYS(__float2bfloat16, x), FOUR_WAYS(__int2bfloat16, a),
             __double2bfloat16(p));
  put(FOUR_WAYS(__bfloat162int, __nv_bfloat16(x)), __bfloat162float(brainOf(a)));
}

CASE(brainArithmetic) {
  __nv_bfloat16 h = x, i = y, j = z;
  putWidened(this, __hadd(h, i), h - i, __hmul(h, i), __hfma(h, i, j),
             __hfma(brainOf(a), brainOf(b), brainOf(c)), __hmin(h, i), __habs(h));
  put(__hlt(h, i), __hgeu(h, i));
}

CASE(brainPairs) {
  __nv_bfloat162 u = __floats2bfloat162_rn(signedUnit(), unit() * 9),
                 v = __bfloat162bfloat162(__nv_bfloat16(-0.3f));
  put(__hadd2(u, v), u * v, __hfma2(u, v, u), __bfloat1622float2(u), __high2bfloat16(u));
}

CASE(halfShufflesAndAtomics) {
  __shared__ __half count;
  __shared__ __half2 counts;
  __shared__ __nv_bfloat16 brain_count;
  if (t % 64 == 0) count = 0, counts = __float2half2_rn(0), brain_count = 0;
  __syncthreads();
  atomicAdd(&count, __half(1)), atomicAdd(&counts, __floats2half2_rn(2, a % 3)),
      atomicAdd(&brain_count, __nv_bfloat16(1));
  __syncthreads();
  put(count, counts, brain_count, __shfl_xor_sync(kAll, __half(unit()), 1),
      __shfl_down_sync(kAll, __float2half2_rn(unit()), 3));
}
