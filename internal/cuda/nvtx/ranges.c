// NVTX is only a header, so this is compiled against the toolkit's when a profiler is attached.
// Ranges are started and ended, not pushed and popped, since a goroutine changes threads.
#include <nvtx3/nvToolsExt.h>

static nvtxDomainHandle_t domain;

__attribute__((constructor)) static void create_domain(void) {
  domain = nvtxDomainCreateA("warptest");
}

int warptest_begin_range(const char* name, nvtxRangeId_t* range) {
  nvtxEventAttributes_t attributes = {.version = NVTX_VERSION,
                                      .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                      .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                      .message.ascii = name};
  *range = nvtxDomainRangeStartEx(domain, &attributes);
  return 0;
}

int warptest_end_range(nvtxRangeId_t range) {
  nvtxDomainRangeEnd(domain, range);
  return 0;
}
