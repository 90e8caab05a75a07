// A plain C++ program that uses libwarpkernels.so.
#include <warpkernels.h>

#include <iostream>
#include <vector>

int main() {
  std::vector<int> counters{-1, 0}, steps{5, 5}, lines{9, 9};
  int status = compute(counters.data(), steps.data(), lines.data(), 2);
  std::cout << "status " << status << ": " << counters[0] << ' ' << counters[1] << ' ' << lines[0]
            << ' ' << lines[1] << std::endl;
  paralleReduction();
}
