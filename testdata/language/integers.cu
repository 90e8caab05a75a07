#include "case.cuh"

CASE(bitCounts) {
  put(__popc(a), __popcll(wide()), __clz(a), __clzll(wide()), __ffs(a), __ffsll(wide()));
}

CASE(bitMoves) {
  put(__brev(a), __brevll(wide()), __byte_perm(a, b, c & 0x7777), __fns(a, b % 32, int(c % 9) - 4));
}

CASE(funnelShifts) {
  put(__funnelshift_l(a, b, c % 70), __funnelshift_r(a, b, c % 70), __funnelshift_lc(a, b, c % 70),
      __funnelshift_rc(a, b, c % 70));
}

CASE(wideProducts) {
  put(__mulhi(a, b), __umulhi(a, b), __mul64hi(wide(), ~wide() * c), __umul64hi(wide(), wide() * c),
      __mul24(a, b), __umul24(a, b));
}

CASE(averagesAndDistances) {
  put(__hadd(int(a), int(b)), __rhadd(a, b), __uhadd(a, b), __urhadd(a, b), __sad(a, b, c),
      __usad(a, b, c));
}

CASE(minAndMax) {
  put(min(int(a), int(b)), max(a, b), min(int(a), b), max(wide(), ~wide()), llmin(wide(), c),
      min(x, y), max(p, q), umin(a, c));
}

CASE(division) {
  if (b == 0 || int(b) == -1) return;
  put(a / b, a % b, int(a) / int(b), int(a) % int(b), wide() / b, int(a) >> c % 32);
}

CASE(divisionByZero) {
  unsigned zero = common[0];
  put(a / zero, a % zero, int(a) / int(zero), int(a) % int(zero));
}

CASE(dotProducts) { put(__dp4a(int(a), int(b), int(c)), __dp4a(a, b, c)); }

CASE(packedArithmetic) {
  put(__vadd2(a, b), __vadd4(a, b), __vsub2(a, b), __vsub4(a, b), __vaddss2(a, b), __vaddss4(a, b),
      __vsubss2(a, b), __vsubss4(a, b), __vaddus2(a, b), __vaddus4(a, b), __vsubus2(a, b),
      __vsubus4(a, b), __vavgu2(a, b), __vavgu4(a, b));
}

CASE(packedComparisons) {
  put(__vmins2(a, b), __vminu4(a, b), __vmaxs4(a, b), __vmaxu2(a, b), __vabsdiffs4(a, b),
      __vabsdiffu2(a, b), __vcmpeq4(a, b), __vcmpne2(a, b), __vcmplts4(a, b), __vcmpleu2(a, b),
      __vcmpgts2(a, b), __vcmpgeu4(a, b));
}
