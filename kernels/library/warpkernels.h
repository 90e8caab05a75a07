/* The C interface of libwarpkernels.so. A caller needs no CUDA header, compiler or flag. */
#ifndef WARPKERNELS_H
#define WARPKERNELS_H

#ifdef __cplusplus
extern "C" {
#endif

/* For each i below number where ratio_counter[i] < 0, adds vert_subsampling[i] to it and takes 1
 * from remaining_lines[i]. The arrays are the host's. Returns 0, or else a cudaError_t, and then
 * has changed nothing. */
int compute(int* ratio_counter, int* vert_subsampling, int* remaining_lines, int number);

/* Prints the device, the host's total of some numbers, and each reduction's total and time. It
 * prints any error to standard error. */
void paralleReduction(void);

/* Prints ten greetings from the host. */
void PrintfHello(void);

#ifdef __cplusplus
}
#endif

#endif
