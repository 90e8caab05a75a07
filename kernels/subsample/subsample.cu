// One line of vertical subsampling, for n components at once: a component whose counter has run out
// starts its next output line.
__global__ void deal_data(int* ratio_counter, const int* vert_subsampling, int* remaining_lines,
                          size_t n) {
  size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < n && ratio_counter[i] < 0) {
    ratio_counter[i] += vert_subsampling[i];
    remaining_lines[i] -= 1;
  }
}
