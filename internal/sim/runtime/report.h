// What the runtime saw go wrong. report.go puts it into words.
#pragma once

#include <string>
#include <unordered_set>
#include <vector>

#include "access.h"
#include "wire.h"

namespace sim {

// The same values as problem in report.go.
enum Problem : u32 {
  kBadAddress,
  kBadIndex,    // value is the index, text the array's type, size its column
  kMisaligned,  // value is the alignment
  kLocalOverrun,
  kUnwritten,
  kRace,
  kWarpRace,
  kDivergentBarrier,
  kLaneNotInMask,     // value is the mask
  kAbsentSourceLane,  // value is the mask, address the lane
  kMaskNeverMet,      // value is the mask
  kOverflow,          // text is the expression
  kWideShift,         // value is the count, text the type
  kWildCast,          // text is the type
  kAssert,            // text is the condition
  kEndlessLoop,       // value is the step limit
  kDeadlock,
  kTooManyWaitingBlocks,
  kUnsupported,     // text is the feature
  kCrash,           // text is the cause
  kPrintfOverflow,  // value is the buffer's size
  kTooManyStrays,
  kUnsetLocal,      // the actor is the read, and the other the write that follows
  kWrappedCounter,  // address is the counter, size the step, value the largest of its type
};

// The same values as space in report.go. A shared address is an offset.
enum Space : u32 { kGlobal, kShared };

struct Actor {
  u64 block = 0;
  Access access{};
};

struct Report {
  Problem problem;
  Actor actor, other;
  Space space = kGlobal;
  u64 address = 0, size = 0, value = 0;
  std::string text;
  // A fatal problem ends the launch.
  bool fatal = false;
};

// Keeps the first report of each problem at each site or pair of sites.
class Reports {
 public:
  bool has(Problem problem, Access access, Access other = {}) const {
    return !seen_.empty() && seen_.count(key(problem, access, other));
  }

  void add(const Report& report) {
    if (seen_.insert(key(report.problem, report.actor.access, report.other.access)).second ||
        report.fatal) {
      list_.push_back(report);
    }
  }

  // A read at this site does not race with atomics.
  void add_guess(u32 site) { guesses_.insert(site); }

  // Both keep suppressing what they have seen.
  void move_to(Reports& all) {
    for (const Report& report : list_) all.add(report);
    list_.clear();
    all.guesses_.merge(guesses_);
  }

  void send(Reply& reply) {
    std::erase_if(list_, [&](const Report& r) {
      return is_guess(r.actor.access, r.other.access) || is_guess(r.other.access, r.actor.access);
    });
    reply.word(list_.size());
    for (const Report& r : list_) {
      for (u64 word : {u64{r.problem}, u64{r.fatal}, u64{r.space}, r.address, r.size, r.value}) {
        reply.word(word);
      }
      for (const Actor& actor : {r.actor, r.other}) {
        for (u32 word : {actor.access.site(), actor.access.thread(), u32{actor.access.kind()}}) {
          reply.word(word);
        }
        reply.word(actor.block);
      }
      reply.text(r.text);
    }
  }

 private:
  static u64 key(Problem problem, Access access, Access other) {
    return u64{problem} << 48 | u64{access.site()} << 24 | other.site();
  }

  bool is_guess(Access read, Access atomic) const {
    return read.kind() == kRead && atomic.kind() == kAtomic && guesses_.count(read.site());
  }

  std::unordered_set<u32> guesses_;
  std::unordered_set<u64> seen_;
  std::vector<Report> list_;
};

}  // namespace sim
