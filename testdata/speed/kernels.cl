// The catalog's vectorAdd and reduceInterleaved, for Oclgrind.

kernel void vectorAdd(global const float* a, global const float* b, global float* c, ulong n) {
  size_t i = get_global_id(0);
  if (i < n) c[i] = a[i] + b[i];
}

kernel void reduceInterleaved(global int* all, global int* partials, ulong n) {
  size_t first = min((ulong)get_group_id(0) * get_local_size(0), n);
  global int* data = all + first;
  uint count = min(n - first, (ulong)get_local_size(0)), thread = get_local_id(0);
  for (uint stride = get_local_size(0) / 2; stride >= 1; stride /= 2) {
    if (thread < stride && thread + stride < count) data[thread] += data[thread + stride];
    barrier(CLK_GLOBAL_MEM_FENCE);
  }
  if (thread == 0) partials[get_group_id(0)] = count > 0 ? data[0] : 0;
}
