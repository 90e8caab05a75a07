#include "case.cuh"

#define FOUR_WAYS(f, ...) \
  f##_rn(__VA_ARGS__), f##_rz(__VA_ARGS__), f##_ru(__VA_ARGS__), f##_rd(__VA_ARGS__)

CASE(floatOperators) {
  put(x + y, x - y, x * y, x / y, sqrtf(x), -x, x < y, x == y, fmaf(x, y, z));
}

CASE(doubleOperators) { put(p + q, p * q, p / q, sqrt(p), fma(p, q, double(z)), float(p)); }

CASE(roundedSums) {
  put(FOUR_WAYS(__fadd, x, y), FOUR_WAYS(__fsub, x, y), FOUR_WAYS(__fmul, x, y),
      FOUR_WAYS(__fmaf, x, y, z));
}

CASE(roundedQuotients) {
  put(FOUR_WAYS(__fdiv, x, y), FOUR_WAYS(__frcp, x), FOUR_WAYS(__fsqrt, x));
}

CASE(roundedDoubles) {
  put(FOUR_WAYS(__dadd, p, q), FOUR_WAYS(__dmul, p, q), FOUR_WAYS(__ddiv, p, q),
      FOUR_WAYS(__dsqrt, p), FOUR_WAYS(__fma, p, q, p));
}

CASE(floatToInteger) {
  put(FOUR_WAYS(__float2int, x), FOUR_WAYS(__float2uint, x), FOUR_WAYS(__float2ll, x),
      FOUR_WAYS(__float2ull, x));
}

CASE(doubleToInteger) {
  put(FOUR_WAYS(__double2int, p), FOUR_WAYS(__double2uint, p), FOUR_WAYS(__double2ll, p),
      FOUR_WAYS(__double2ull, p));
}

CASE(integerToFloat) {
  put(FOUR_WAYS(__int2float, a), FOUR_WAYS(__uint2float, a), FOUR_WAYS(__ll2float, wide()),
      FOUR_WAYS(__ull2float, wide()));
}

CASE(toAndFromDouble) {
  put(FOUR_WAYS(__double2float, p), FOUR_WAYS(__ll2double, wide()), FOUR_WAYS(__ull2double, wide()),
      __int2double_rn(a));
}

CASE(reinterpretations) {
  put(__float_as_int(x), __uint_as_float(a), __double_as_longlong(p), __double2hiint(p),
      __double2loint(p), __hiloint2double(a, b));
}

CASE(wholeNumbers) {
  put(floorf(x), ceilf(x), truncf(x), rintf(x), roundf(x), nearbyintf(x), floor(p), round(p),
      rint(p));
}

CASE(exactFunctions) {
  int exponent;
  float whole, fraction = modff(x, &whole), mantissa = frexpf(unit() * 100, &exponent);
  put(fabsf(x), copysignf(1, unit() - 0.5f), fmodf(x, y), remainderf(x, y), fdimf(x, y),
      ldexpf(x, int(a % 60) - 30), whole, fraction, mantissa, exponent, nextafterf(x, y),
      __saturatef(x), bool(isnan(x)), bool(isinf(x)), bool(isfinite(p)));
}

NEAR(exponentials, 3) {
  put(expf(40 * signedUnit()), exp2f(40 * signedUnit()), exp10f(9 * signedUnit()),
      expm1f(signedUnit()));
}

NEAR(logarithms, 3) { put(logf(x), log2f(x), log10f(x), log1pf(unit())); }

NEAR(powersAndRoots, 5) {
  put(powf(9 * unit(), 5 * signedUnit()), cbrtf(x), rcbrtf(unit()), rsqrtf(unit()),
      hypotf(unit(), 3), rhypotf(unit(), 3), norm3df(unit(), 1, 2), rnorm4df(unit(), 1, 2, 3),
      __frsqrt_rn(unit()));
}

NEAR(trigonometry, 5) {
  float angle = 50 * signedUnit(), sine, cosine;
  sincosf(angle, &sine, &cosine);
  put(sinf(angle), cosf(angle), tanf(angle), sine, cosine, sinpif(angle), cospif(angle),
      asinf(signedUnit()), acosf(signedUnit()), atanf(x), atan2f(signedUnit(), angle));
}

NEAR(hyperbolics, 5) {
  put(sinhf(5 * signedUnit()), coshf(5 * signedUnit()), tanhf(x), asinhf(x), acoshf(1 + unit()),
      atanhf(signedUnit()));
}

NEAR(errorFunctions, 6) {
  put(erff(3 * signedUnit()), erfcf(3 * signedUnit()), erfinvf(signedUnit()), erfcinvf(unit()),
      erfcxf(200 * unit()), normcdff(4 * signedUnit()), normcdfinvf(unit()), tgammaf(9 * unit()),
      lgammaf(3 + 50 * unit()));
}

NEAR(doubleFunctions, 8) {
  double u = unit(), s = signedUnit();
  put(exp(40 * s), log(p), pow(9 * u, s), sin(50 * s), cospi(50 * s), tanh(s), rsqrt(u), cbrt(p),
      erf(s), erfinv(s), normcdfinv(u));
}

// CUDA bounds these by absolute error, or by their argument; the ranges keep that within 16 units.
NEAR(fastFunctions, 16) {
  put(__expf(4 * signedUnit()), __exp10f(signedUnit()), __logf(3 + unit()), __log2f(3 + unit()),
      __sinf(0.6f + unit()), __cosf(unit()), __powf(2 + unit(), unit()),
      __fdividef(signedUnit(), 3));
}
