#include "handoff.h"

#include <algorithm>

namespace sim {

static bool covers(const Publication& publication, const Actor& earlier, u64 asker) {
  if (publication.block != earlier.block) return false;
  Access raising =
      Access::at(publication.raised_at, publication.thread).doing(kAtomic, earlier.access.site());
  if (earlier.access.bits == raising.bits) return true;
  const Coverage& c = asker == publication.block ? publication.in_block : publication.in_device;
  u32 time = earlier.access.time();
  return time < c.block ||
         (time < c.warp && earlier.access.warp() == publication.thread / kWarpSize) ||
         (time < c.thread && earlier.access.thread() == publication.thread);
}

bool Handoffs::Search::finds(const Handoffs& graph, Knowledge known, const Actor& earlier,
                             u64 asker) {
  if (!known) return false;
  if (known != root_) {
    *this = {};
    root_ = known;
    frontier_ = {known};
  }
  for (auto [seen, end] = by_block_.equal_range(earlier.block); seen != end; ++seen) {
    if (covers(graph.nodes_[seen->second - 1].publication, earlier, asker)) return true;
  }
  // Newest first: the usual answer is the latest holder of a lock.
  while (!frontier_.empty()) {
    std::pop_heap(frontier_.begin(), frontier_.end());
    Knowledge id = frontier_.back();
    frontier_.pop_back();
    const Node& node = graph.nodes_[id - 1];
    for (Knowledge before : node.before) {
      if (!before || !visited_.insert(before).second) continue;
      frontier_.push_back(before);
      std::push_heap(frontier_.begin(), frontier_.end());
    }
    if (!node.publication.in_block) continue;
    by_block_.emplace(node.publication.block, id);
    if (covers(node.publication, earlier, asker)) return true;
  }
  return false;
}

}  // namespace sim
