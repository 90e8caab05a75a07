// What a core has found in some blocks, held until it is their turn.
#pragma once

#include "ledger.h"
#include "traffic.h"

namespace sim {

struct UnwrittenRead {
  Actor actor;
  uintptr_t word;
  u32 bytes;
};

struct Results {
  Reports reports;
  Journal journal;
  std::vector<UnwrittenRead> unwritten_reads;
  TrafficBySite traffic;
  std::string output;
  u64 printf_bytes = 0, strays = 0;
  Actor first_printer;
};

}  // namespace sim
