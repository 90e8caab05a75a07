#include "case.cuh"

// Applies an atomic alone, to a word that starts as `first`: its result, and what it leaves.
#define ALONE(T, first, call)                   \
  {                                             \
    T* word = reinterpret_cast<T*>(common + t); \
    *word = first;                              \
    T old = call;                               \
    put(old, *word);                            \
  }

CASE(signedAtomics){ALONE(int, a, atomicAdd(word, b)) ALONE(int, a, atomicSub(word, b))
                        ALONE(int, a, atomicMin(word, b)) ALONE(int, a, atomicMax(word, b))
                            ALONE(int, a, atomicExch(word, b))
                                ALONE(int, a, atomicCAS(word, t % 2 ? a : b, c))}

CASE(unsignedAtomics){
    ALONE(unsigned, a, atomicMin(word, b)) ALONE(unsigned, a, atomicMax(word, b))
        ALONE(unsigned, a, atomicAnd(word, b)) ALONE(unsigned, a, atomicOr(word, b))
            ALONE(unsigned, a, atomicXor(word, b)) ALONE(unsigned, a % 5, atomicInc(word, b % 5))
                ALONE(unsigned, a % 5, atomicDec(word, b % 5))}

CASE(wideAndNarrowAtomics) {
  using Wide = unsigned long long;
  ALONE(Wide, wide(), atomicAdd(word, ~wide() * c))
  ALONE(Wide, wide(), atomicMax(word, ~wide()))
  ALONE(long long, wide(), atomicMin(word, ~wide()))
  ALONE(Wide, wide(), atomicCAS(word, wide() + t % 2, c))
  ALONE(unsigned short, a, atomicCAS(word, a + t % 2, c))
}

CASE(floatAtomics){ALONE(float, unit(), atomicAdd(word, signedUnit() * 1000))
                       ALONE(float, x, atomicExch(word, y)) ALONE(double, p, atomicAdd(word, q))}

CASE(scopedAtomics){ALONE(int, a, atomicAdd_block(word, b))
                        ALONE(unsigned, a, atomicOr_system(word, b))}

CASE(sharedHistogram) {
  __shared__ unsigned bins[8], largest;
  if (t % 64 < 8) bins[t % 8] = 0;
  if (t % 64 == 0) largest = 0;
  __syncthreads();
  atomicAdd(&bins[a % 8], b);
  atomicMax(&largest, c);
  __syncthreads();
  put(bins[t % 8], largest);
}

CASE(lastThreadSeesTheTotal) {
  atomicAdd(common, wide());
  __threadfence();
  // Which thread comes last varies, so it writes thread 0's place.
  if (atomicAdd(common + 1, 1) == kThreads - 1) (results - kResults * t)[0] = atomicAdd(common, 0);
}
