/* A plain C program that uses libwarpkernels.so. */
#include <stdio.h>
#include <warpkernels.h>

enum { kCount = 5000 };

int main(void) {
  static int counters[kCount], steps[kCount], lines[kCount];
  int i, status, right = 0;
  for (i = 0; i < kCount; i++) counters[i] = i % 3 - 1, steps[i] = i, lines[i] = 7;
  status = compute(counters, steps, lines, kCount);
  for (i = 0; i < kCount; i++) {
    int is_due = i % 3 == 0;
    right += counters[i] == i % 3 - 1 + is_due * i && lines[i] == 7 - is_due && steps[i] == i;
  }
  printf("status %d, %d right\n", status, right);
  printf("bad input gives %d\n", compute(NULL, steps, lines, 1));
  PrintfHello();
  return 0;
}
