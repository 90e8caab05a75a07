#include "index.cuh"

namespace missingBarrier {
// launch <<<1, 128>>> in(128) out(128)
__global__ void defective(const int* in, int* out) {
  __shared__ int staged[128];
  staged[threadIdx.x] = in[threadIdx.x];
  out[threadIdx.x] = staged[127 - threadIdx.x];  // want race "read of staged races with the write at .*races.cu:7 by another thread"
}
__global__ void repaired(const int* in, int* out) {
  __shared__ int staged[128];
  staged[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = staged[127 - threadIdx.x];
}
}  // namespace missingBarrier

namespace missingSecondBarrier {
// launch <<<1, 64>>> in(256) out(64)
__global__ void defective(const int* in, int* out) {
  __shared__ int tile[64];
  int sum = 0;
  for (int k = 0; k < 4; k++) {
    tile[threadIdx.x] = in[64 * k + threadIdx.x];
    __syncthreads();
    sum += tile[63 - threadIdx.x];  // want race
  }
  out[threadIdx.x] = sum;
}
__global__ void repaired(const int* in, int* out) {
  __shared__ int tile[64];
  int sum = 0;
  for (int k = 0; k < 4; k++) {
    tile[threadIdx.x] = in[64 * k + threadIdx.x];
    __syncthreads();
    sum += tile[63 - threadIdx.x];
    __syncthreads();
  }
  out[threadIdx.x] = sum;
}
}  // namespace missingSecondBarrier

namespace syncwarpBetweenWarps {
// launch <<<1, 64>>> in(64) out(64)
__global__ void defective(const int* in, int* out) {
  __shared__ int staged[64];
  staged[threadIdx.x] = in[threadIdx.x];
  __syncwarp();
  out[threadIdx.x] = staged[threadIdx.x / 2];  // want race
}
__global__ void repaired(const int* in, int* out) {
  __shared__ int staged[64];
  staged[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = staged[threadIdx.x / 2];
}
}  // namespace syncwarpBetweenWarps

namespace globalRaceInOneBlock {
// launch <<<1, 128>>> inout(128)
__global__ void defective(int* data) {
  data[threadIdx.x] = data[127 - threadIdx.x];  // want race "by another thread"
}
__global__ void repaired(int* data) {
  int value = data[127 - threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = value;
}
}  // namespace globalRaceInOneBlock

namespace blocksAddWithoutAtomics {
// launch <<<64, 256>>> zeros(1)
__global__ void defective(int* total) {
  if (threadIdx.x == 0) *total += 1;  // want race "by another block.*block \(1,0,0\).*block \(0,0,0\)"
}
__global__ void repaired(int* total) {
  if (threadIdx.x == 0) atomicAdd(total, 1);
}
}  // namespace blocksAddWithoutAtomics

namespace stencilInPlace {
// launch <<<64, 256>>> inout(16385) out(16384)
__global__ void defective(int* data, int* out) {
  int value = data[globalX()] + data[globalX() + 1];
  __syncthreads();
  out[globalX()] = data[globalX()] = value;  // want race "by another block.*index 256 of"
}
__global__ void repaired(int* data, int* out) { out[globalX()] = data[globalX()] + data[globalX() + 1]; }
}  // namespace stencilInPlace

namespace clearsWhileOthersAdd {
// launch <<<8, 64>>> zeros(1)
__global__ void defective(int* total) {
  if (globalX() == 0) *total = 0;
  __syncthreads();
  atomicAdd(total, 1);  // want race "atomic update of total races with the write"
}
__global__ void repaired(int* total) { atomicAdd(total, 1); }
}  // namespace clearsWhileOthersAdd

namespace readsCounterAfterAtomic {
// launch <<<1, 64>>> out(64)
__global__ void defective(int* out) {
  __shared__ int count;
  if (threadIdx.x == 0) count = 0;
  __syncthreads();
  atomicAdd(&count, 1);
  out[threadIdx.x] = count;  // want race
}
__global__ void repaired(int* out) {
  __shared__ int count;
  if (threadIdx.x == 0) count = 0;
  __syncthreads();
  out[threadIdx.x] = atomicAdd(&count, 1) + 1;
}
}  // namespace readsCounterAfterAtomic

namespace readsAFlagThatOthersSet {
// launch <<<4, 32>>> zeros(1) out(1)
__global__ void defective(int* flag, int* out) {
  if (threadIdx.x > 0) return;
  *flag = 1;
  __syncwarp(1);
  if (blockIdx.x == 0) *out = *flag;  // want race
}
__global__ void repaired(int* flag, int* out) {
  *flag = 1;
  if (globalX() == 0) *out = 1;
}
}  // namespace readsAFlagThatOthersSet

namespace lastWriterWins {
// launch <<<4, 32>>> out(1)
__global__ void defective(int* winner) {
  *winner = blockIdx.x;  // want race "the values differ"
}
// launch <<<4, 32>>> zeros(1)
__global__ void repaired(int* winner) { atomicMax(winner, int(blockIdx.x)); }
}  // namespace lastWriterWins

namespace bitsOfOneWord {
// launch <<<4, 1>>> zeros(1)
__global__ void defective(int* bits) {
  reinterpret_cast<char*>(bits)[blockIdx.x / 2] |= 1 << blockIdx.x % 2;  // want race
}
__global__ void repaired(int* bits) { reinterpret_cast<char*>(bits)[blockIdx.x] |= 1; }
}  // namespace bitsOfOneWord

namespace handOffWithoutFence {
// launch <<<8, 1>>> scratch(8) zeros(1) out(1)
__global__ void defective(int* partials, int* tickets, int* total) {
  partials[blockIdx.x] = blockIdx.x;
  if (atomicAdd(tickets, 1) == gridDim.x - 1) *total = partials[0];  // want race "by another block"
}
__global__ void repaired(int* partials, int* tickets, int* total) {
  partials[blockIdx.x] = blockIdx.x;
  __threadfence();
  if (atomicAdd(tickets, 1) == gridDim.x - 1) *total = __ldcg(partials);
}
}  // namespace handOffWithoutFence

namespace handOffWithBlockFence {
// launch <<<8, 1>>> scratch(8) zeros(1) out(1)
__global__ void defective(int* partials, int* tickets, int* total) {
  partials[blockIdx.x] = blockIdx.x;
  __threadfence_block();
  if (atomicAdd(tickets, 1) == gridDim.x - 1) *total = __ldcg(partials);  // want race
}
__global__ void repaired(int* partials, int* tickets, int* total) {
  partials[blockIdx.x] = blockIdx.x;
  __threadfence();
  if (atomicAdd(tickets, 1) == gridDim.x - 1) *total = __ldcg(partials);
}
}  // namespace handOffWithBlockFence

namespace writesAfterTheFence {
// launch <<<8, 1>>> scratch(8) zeros(1) out(1)
__global__ void defective(int* partials, int* tickets, int* total) {
  __threadfence();
  partials[blockIdx.x] = blockIdx.x;
  if (atomicAdd(tickets, 1) == gridDim.x - 1) *total = __ldcg(partials + 1);  // want race
}
__global__ void repaired(int* partials, int* tickets, int* total) {
  partials[blockIdx.x] = blockIdx.x;
  __threadfence();
  if (atomicAdd(tickets, 1) == gridDim.x - 1) *total = __ldcg(partials + 1);
}
}  // namespace writesAfterTheFence
