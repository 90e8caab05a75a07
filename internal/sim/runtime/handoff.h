// Ordering by fence and atomic. A thread that fences and then changes a flag publishes what came
// before the fence; a thread that reads the flag afterwards learns it. What is known is a node in a
// graph of such publications, which is searched only when two accesses would otherwise race.
#pragma once

#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "report.h"

namespace sim {

// A node of the graph; 0 is nothing.
using Knowledge = u32;

// Accesses earlier than these times are published: the thread's own, its warp's and its block's.
struct Coverage {
  u32 thread = 0, warp = 0, block = 0;

  explicit operator bool() const { return thread || block; }
};

struct Publication {
  u64 block;
  u32 thread;
  Coverage in_block, in_device;
  // When the flag itself was changed. Whoever saw that may go on to reset it.
  u32 raised_at;
};

class Handoffs {
 public:
  bool empty() const { return latest_.empty(); }

  Knowledge at(u64 flag) const {
    auto found = latest_.find(flag);
    return found == latest_.end() ? 0 : found->second;
  }

  void publish(u64 flag, const Publication& publication, Knowledge known) {
    Knowledge& latest = latest_[flag];
    nodes_.push_back({publication, {known, latest}});
    latest = nodes_.size();
  }

  Knowledge join(Knowledge a, Knowledge b) {
    if (!a || !b || a == b) return a ? a : b;
    nodes_.push_back({{}, {std::min(a, b), std::max(a, b)}});
    return nodes_.size();
  }

  // A search resumes where it stopped, since a thread asks about many accesses in a row.
  class Search {
   public:
    // Whether known includes a publication of earlier that reaches the block asker.
    bool finds(const Handoffs& graph, Knowledge known, const Actor& earlier, u64 asker);
    void forget() { root_ = 0; }

   private:
    Knowledge root_ = 0;
    std::vector<Knowledge> frontier_;
    std::unordered_set<Knowledge> visited_;
    std::unordered_multimap<u64, Knowledge> by_block_;
  };

 private:
  struct Node {
    Publication publication;
    Knowledge before[2];
  };

  std::vector<Node> nodes_;
  std::unordered_map<u64, Knowledge> latest_;
};

}  // namespace sim
