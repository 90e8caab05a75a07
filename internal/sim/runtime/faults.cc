// Problems that announce themselves: g++'s undefined-behaviour checks, asserts and signals.
#include <signal.h>
#include <ucontext.h>

#include "core.h"

namespace sim {

// The layouts of libubsan's records.
struct CheckedType {
  u16 kind, info;
  char name[1];

  bool is_signed() const { return info & 1; }
  long long decode(u64 bits) const {
    int unused = 64 - std::min(1 << (info >> 1), 64);
    return is_signed() ? static_cast<long long>(bits << unused) >> unused : bits;
  }
};

struct Check {
  const char* file;
  u32 line, column;
  const CheckedType* type;
  union {
    const CheckedType* second_type;
    struct {
      u8 log_alignment, is_store;
    };
  };
};

SIM_INLINE void on_overflow(const Check* check, u64 a, const char* operation, u64 b) {
  Core* core = Core::running;
  if (!core) return;
  Report report = core->report_at(kOverflow, core->caller());
  if (core->has_reported(report)) return;
  report.text = std::to_string(check->type->decode(a)) + operation +
                std::to_string(check->type->decode(b)) + " does not fit in " + check->type->name;
  core->report(report);
}

SIM_INLINE void fail_with(Problem problem, const char* text) {
  Core* core = Core::running;
  if (!core) abort();
  Report report = core->report_at(problem, core->caller());
  report.text = text;
  core->fail(report);
}

// The length of the div or idiv instruction at code.
static int division_length(const u8* code) {
  const u8* next = code;
  while (*next != 0xf6 && *next != 0xf7) next++;  // prefixes
  u32 mode = next[1] >> 6, operand = next[1] & 7;
  next += 2;
  if (mode != 3 && operand == 4) operand = *next++ & 7;
  return next - code + (mode == 1 ? 1 : mode == 2 || (mode == 0 && operand == 5) ? 4 : 0);
}

static void on_signal(int number, siginfo_t* info, void* context) {
  Core* core = Core::running;
  if (!core) {
    signal(number, SIG_DFL);
    raise(number);
    return;
  }
  greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  if (number == SIGFPE) {
    // Dividing by zero does not trap on a GPU. The quotient is all ones, and nothing is taken away.
    registers[REG_RIP] += division_length(reinterpret_cast<u8*>(registers[REG_RIP]));
    registers[REG_RDX] = std::exchange(registers[REG_RAX], -1);
    return;
  }
  bool near_stack = std::abs(reinterpret_cast<greg_t>(info->si_addr) - registers[REG_RSP]) < 4096;
  core->crash(registers[REG_RIP], number == SIGSEGV && near_stack ? "the thread's stack overflowed"
                                                                  : strsignal(number));
}

void catch_faults() {
  struct sigaction action = {};
  action.sa_sigaction = on_signal;
  // A handler that ends the block never returns, so it must not leave its signal blocked.
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  for (int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) sigaction(number, &action, nullptr);
}

#pragma GCC visibility push(default)
extern "C" {

void __ubsan_handle_add_overflow(void* check, void* a, void* b) {
  on_overflow(static_cast<Check*>(check), u64(a), " + ", u64(b));
}

void __ubsan_handle_sub_overflow(void* check, void* a, void* b) {
  on_overflow(static_cast<Check*>(check), u64(a), " - ", u64(b));
}

void __ubsan_handle_mul_overflow(void* check, void* a, void* b) {
  on_overflow(static_cast<Check*>(check), u64(a), " * ", u64(b));
}

void __ubsan_handle_divrem_overflow(void* check, void* a, void* b) {
  on_overflow(static_cast<Check*>(check), u64(a), " / ", u64(b));
}

void __ubsan_handle_negate_overflow(void* check, void* a) {
  on_overflow(static_cast<Check*>(check), 0, " - ", u64(a));
}

void __ubsan_handle_shift_out_of_bounds(void* data, void*, void* count) {
  Core* core = Core::running;
  if (!core) return;
  auto* check = static_cast<Check*>(data);
  Report report = core->report_at(kWideShift, core->caller());
  report.value = check->second_type->decode(u64(count));
  report.text = check->type->name;
  core->report(report);
}

void __ubsan_handle_float_cast_overflow(void* data, void*) {
  Core* core = Core::running;
  if (!core) return;
  Report report = core->report_at(kWildCast, core->caller());
  report.text = static_cast<Check*>(data)->second_type->name;
  core->report(report);
}

// The array may be on the stack, where going on would do harm.
void __ubsan_handle_out_of_bounds(void* data, void* index) {
  Core* core = Core::running;
  if (!core) return;
  auto* check = static_cast<Check*>(data);
  Report report = core->report_at(kBadIndex, core->caller());
  report.value = check->second_type->decode(u64(index));
  report.size = check->column;
  report.text = check->type->name;
  core->fail(report);
}

void __ubsan_handle_type_mismatch_v1(void* data, void* address) {
  Core* core = Core::running;
  if (!core) return;
  auto* check = static_cast<Check*>(data);
  Report report =
      core->report_at(kMisaligned, core->caller(), check->is_store == 1 ? kWrite : kRead);
  report.value = u64{1} << check->log_alignment;
  if (u64(address) % report.value == 0) {
    // The object is too small for the access. Outside the stack, the access's own hook says more.
    if (!core->is_near_stack(u64(address))) return;
    report.problem = kLocalOverrun;
  }
  core->locate(report, u64(address));
  core->fail(report);
}

void __wrap___assert_fail(const char* condition, const char*, unsigned, const char*) {
  fail_with(kAssert, condition);
}

void __warptest_trap() {
  fail_with(kAssert, "");
  __builtin_unreachable();
}

void __warptest_unsupported(const char* feature) {
  fail_with(kUnsupported, feature);
  __builtin_unreachable();
}

void* __wrap_malloc(size_t size) {
  if (Core::running) fail_with(kUnsupported, "malloc in a kernel");
  return malloc(size);
}

// operator new and new[]
void* __wrap__Znwm(size_t size) {
  if (Core::running) fail_with(kUnsupported, "new in a kernel");
  return operator new(size);
}

void* __wrap__Znam(size_t size) __attribute__((alias("__wrap__Znwm")));
}
#pragma GCC visibility pop

}  // namespace sim
