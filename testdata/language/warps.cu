#include "case.cuh"

CASE(shuffleByIndex) {
  put(__shfl_sync(kAll, a, b), __shfl_sync(kAll, a, 5, 8), __shfl_sync(kAll, a, int(lane) - 3, 16),
      __shfl_sync(kAll, a, 9, 1));
}

CASE(shuffleUp) {
  put(__shfl_up_sync(kAll, a, 1), __shfl_up_sync(kAll, a, 3, 8), __shfl_up_sync(kAll, a, b % 32),
      __shfl_up_sync(kAll, a, 0));
}

CASE(shuffleDown) {
  put(__shfl_down_sync(kAll, a, 1), __shfl_down_sync(kAll, a, 3, 4),
      __shfl_down_sync(kAll, a, b % 32, 16), __shfl_down_sync(kAll, a, 33));
}

CASE(shuffleXor) {
  put(__shfl_xor_sync(kAll, a, 1), __shfl_xor_sync(kAll, a, 31), __shfl_xor_sync(kAll, a, 5, 8),
      __shfl_xor_sync(kAll, a, 8, 8));
}

CASE(shuffleOtherTypes) {
  put(__shfl_xor_sync(kAll, x, 2), __shfl_down_sync(kAll, p, 2), __shfl_up_sync(kAll, wide(), 2),
      __shfl_sync(kAll, -int(t), 3));
}

CASE(shuffleInHalves) {
  unsigned mask = lane < 16 ? 0x0000ffff : 0xffff0000;
  put(__shfl_xor_sync(mask, a, 7), __ballot_sync(mask, b & 1));
}

CASE(shuffleAcrossBranches) {
  if (lane % 2) {
    put(__shfl_sync(kAll, a, 0));
  } else {
    put(__shfl_sync(kAll, b, 1));
  }
}

CASE(votes) {
  put(__ballot_sync(kAll, a & 2), __any_sync(kAll, t == 40), __all_sync(kAll, t != 40),
      __uni_sync(kAll, t < 40));
}

CASE(votesAfterExits) {
  if (lane >= 20) return;
  put(__ballot_sync(kAll, a & 1), __all_sync(kAll, 1));
}

CASE(activeLanes) {
  put(__activemask());
  if (lane % 3 == 0) put(__activemask());
}

CASE(matches) {
  int all_equal, none_equal;
  unsigned same = __match_all_sync(kAll, t / 32, &all_equal),
           mixed = __match_all_sync(kAll, a, &none_equal);
  put(__match_any_sync(kAll, a % 5), __match_any_sync(kAll, 1ull * (b % 3) << 40), same,
      all_equal != 0, mixed, none_equal);
}

CASE(warpReductions) {
  put(__reduce_add_sync(kAll, a), __reduce_add_sync(kAll, int(a) >> 8), __reduce_min_sync(kAll, a),
      __reduce_min_sync(kAll, int(a)), __reduce_max_sync(kAll, a), __reduce_max_sync(kAll, int(a)),
      __reduce_and_sync(kAll, a | b | c), __reduce_or_sync(kAll, a & b & 0x111),
      __reduce_xor_sync(kAll, a));
}

CASE(reductionsAmongPeers) {
  unsigned peers = __match_any_sync(kAll, b % 4);
  put(__reduce_add_sync(peers, a), __shfl_sync(peers, a, __ffs(peers) - 1));
}
