// Collects CUPTI's activity records. CUPTI calls back from threads of its own.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
  uint64_t start, end;
  uint32_t correlation;
  const char* kernel;  // NULL for a copy or a fill
} warptest_activity_t;

// Registers the callbacks, given cuptiActivityRegisterCallbacks and cuptiActivityGetNextRecord.
int warptest_cupti_register(uintptr_t register_callbacks, uintptr_t next_record);

// Returns the records flushed so far, which the caller frees.
warptest_activity_t* warptest_cupti_take(size_t* count);
