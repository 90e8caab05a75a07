// cuBLAS's out-of-place transpose behind a C interface. Each returns a cublasStatus_t.
#include <cublas_v2.h>

extern "C" int create(int device, cublasHandle_t* handle) {
  return cudaSetDevice(device) ? CUBLAS_STATUS_NOT_INITIALIZED : cublasCreate(handle);
}

// cuBLAS is column-major, so to it the input has `columns` rows. With a beta of 0 it reads no B.
extern "C" int transpose(int device, cudaStream_t stream, cublasHandle_t handle, const float* in,
                         float* out, int rows, int columns) {
  const float one = 1, zero = 0;
  if (cudaSetDevice(device)) return CUBLAS_STATUS_NOT_INITIALIZED;
  if (cublasStatus_t status = cublasSetStream(handle, stream)) return status;
  return cublasSgeam(handle, CUBLAS_OP_T, CUBLAS_OP_N, rows, columns, &one, in, columns, &zero, out,
                     rows, out, rows);
}
