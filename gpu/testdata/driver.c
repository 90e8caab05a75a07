// A stand-in for libcuda.so.1 with three cards, for testing how a device is chosen and refused.
// FAKE_VERSION, FAKE_INIT and FAKE_MISSING set its version, cuInit's result and a function it
// lacks.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int setting(const char* name, int otherwise) {
  return getenv(name) ? atoi(getenv(name)) : otherwise;
}

static int succeed(void) { return 0; }
static int init(void) { return setting("FAKE_INIT", 0); }
static int count(int* cards) { return *cards = 3, 0; }
static int get(int* card, int number) { return *card = number, 0; }
static int name(char* text, int size, int card) { return snprintf(text, size, "Card %d", card), 0; }
static int attribute(int* value, int which, int card) { return *value = card == 1 ? 100 : 10, 0; }
static int error_name(int error, const char** text) { return *text = "CUDA_ERROR_FAKE", 0; }
static int error_text(int error, const char** text) { return *text = "made up", 0; }

int cuDriverGetVersion(int* version) { return *version = setting("FAKE_VERSION", 12000), 0; }

int cuGetProcAddress(const char* symbol, void** function) {
  const struct {
    const char* symbol;
    void* function;
  } known[] = {{"cuInit", init},
               {"cuDeviceGetCount", count},
               {"cuDeviceGet", get},
               {"cuDeviceGetName", name},
               {"cuDeviceGetAttribute", attribute},
               {"cuGetErrorName", error_name},
               {"cuGetErrorString", error_text}};
  if (getenv("FAKE_MISSING") && strcmp(getenv("FAKE_MISSING"), symbol) == 0) return 500;
  *function = succeed;
  for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
    if (strcmp(known[i].symbol, symbol) == 0) *function = known[i].function;
  }
  return 0;
}
