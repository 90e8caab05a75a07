// Launches from C++ on the card that its argument numbers, for comparison with Go. For each number
// on standard input it queues that many launches, and prints the nanoseconds that the queueing took
// and the counter afterwards.
#include <chrono>
#include <cstdio>
#include <cstdlib>

#include "count.cu"

int main(int, char** argv) {
  cudaSetDevice(atoi(argv[1]));
  cudaStream_t stream;
  unsigned* counter;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaMalloc(&counter, sizeof *counter);
  for (int launches; scanf("%d", &launches) == 1;) {
    cudaMemsetAsync(counter, 0, sizeof *counter, stream);
    cudaStreamSynchronize(stream);
    auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < launches; i++) count<<<1, 1, 0, stream>>>(counter);
    std::chrono::nanoseconds elapsed = std::chrono::steady_clock::now() - start;

    unsigned counted = 0;
    cudaMemcpyAsync(&counted, counter, sizeof counted, cudaMemcpyDeviceToHost, stream);
    cudaStreamSynchronize(stream);
    printf("%lld %u\n", static_cast<long long>(elapsed.count()), counted);
    fflush(stdout);
  }
}
