#include "memory.h"

namespace sim {

bool Core::is_launch_data(uintptr_t address, u64 size) const {
  auto within = [&](const void* object, u64 bytes) {
    return Span{reinterpret_cast<uintptr_t>(object), bytes}.holds(address, size);
  };
  for (const Dim3* index : {&threadIdx, &blockIdx, &blockDim, &gridDim}) {
    if (within(index, sizeof *index)) return true;
  }
  return within(&launch_->args[0], launch_->args.size());
}

// A hook cannot cancel its access. This one lands in a gap, where it does no harm, so the kernel
// goes on and its other defects are seen too.
void Core::stray(Space space, u64 address, u64 size, Access access) {
  constexpr u64 kMostPerBatch = 1 << 16, kHarmlessBytes = 256;
  if (space == kShared && launch_->module.guards.count(address)) return;
  Report bad{kBadAddress, {block_, access}, {}, space, address, size};
  if (size > kHarmlessBytes || (space == kShared && address + size > shared_.size)) fail(bad);
  if (!results_.reports.has(kBadAddress, access)) report(bad);
  if (++results_.strays > kMostPerBatch) fail({kTooManyStrays});
}

void Core::trace(Space space, u64 address, u64 size, u64 width, Kind kind, u32 site) {
  // A volatile store that raises a flag is checked as an atomic, but the card makes a store.
  Operation operation = kind == kWrite || storing_flag_ ? kStoreOp
                        : kind == kAtomic               ? kAtomicOp
                                                        : kLoadOp;
  if (operation == kAtomicOp && space == kShared) return;
  Step step{Step::place_of(site, stack().begin + stack().size - caller_frame_),
            address,
            width,
            space,
            operation,
            can_merge_atomic_};
  do {
    warp().trace.add(thread_ % kWarpSize, step);
    step.address += width;
  } while (step.address < address + size);
}

}  // namespace sim
