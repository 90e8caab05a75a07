#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "case.cuh"

namespace cg = cooperative_groups;

__device__ unsigned reversed(cg::thread_group group, unsigned* staged, unsigned value) {
  staged[group.thread_rank()] = value;
  group.sync();
  return staged[group.size() - 1 - group.thread_rank()];
}

CASE(blockGroup) {
  __shared__ unsigned staged[64];
  cg::thread_block block = cg::this_thread_block();
  put(reversed(block, staged, a), block.thread_rank(), block.size(), block.group_index().x,
      block.thread_index().y, block.dim_threads().z);
  cg::sync(block);
}

CASE(gridGroupRanks) {
  cg::grid_group grid = cg::this_grid();
  put(grid.thread_rank(), grid.size(), grid.block_rank(), grid.num_blocks());
}

CASE(tileRanks) {
  auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  auto quad = cg::tiled_partition<4>(warp);
  put(unsigned(warp.thread_rank()), warp.meta_group_rank(), warp.meta_group_size(),
      unsigned(quad.thread_rank()), unsigned(quad.size()), quad.meta_group_rank(),
      quad.meta_group_size());
}

CASE(tilesSizedAtRunTime) {
  __shared__ unsigned staged[64];
  cg::thread_group tile = cg::tiled_partition(cg::this_thread_block(), 8);
  put(reversed(tile, staged + t % 64 / 8 * 8, a));
}

CASE(tileShuffles) {
  cg::thread_block_tile<8> tile = cg::tiled_partition<8>(cg::this_thread_block());
  put(tile.shfl(a, 3), tile.shfl_up(a, 2), tile.shfl_down(p, 3), tile.shfl_xor(x, 5),
      tile.shfl(make_uint2(a, b), b % 8));
}

CASE(tileVotes) {
  auto tile = cg::tiled_partition<16>(cg::this_thread_block());
  put(tile.any(t == 20) != 0, tile.all(t != 20) != 0, tile.ballot(a & 1), tile.match_any(a % 3));
}

CASE(tileReductions) {
  auto tile = cg::tiled_partition<16>(cg::this_thread_block());
  put(cg::reduce(tile, a, cg::plus<unsigned>()), cg::reduce(tile, int(a), cg::less<int>()),
      cg::reduce(tile, unit(), cg::greater<float>()), cg::reduce(tile, a, cg::bit_xor<unsigned>()),
      cg::reduce(tile, signedUnit(), cg::plus<float>()));
}

CASE(tileScans) {
  auto tile = cg::tiled_partition<32>(cg::this_thread_block());
  put(cg::inclusive_scan(tile, a), cg::exclusive_scan(tile, b),
      cg::inclusive_scan(tile, a, cg::greater<unsigned>()));
}

CASE(coalescedGroups) {
  if (lane % 3 == 1) return;
  cg::coalesced_group group = cg::coalesced_threads();
  put(unsigned(group.size()), unsigned(group.thread_rank()), group.shfl(a, 2), group.ballot(b & 1),
      cg::reduce(group, a, cg::plus<unsigned>()));
}

CASE(labelledPartitions) {
  auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  auto peers = cg::labeled_partition(warp, int(a % 3));
  auto side = cg::binary_partition(warp, b & 1);
  put(unsigned(peers.size()), unsigned(peers.thread_rank()),
      cg::reduce(side, c, cg::less<unsigned>()));
}
