// Package caller uses libwarpkernels.so over cgo. LIBRARY_PATH and LD_LIBRARY_PATH say where that is.
package caller

// #cgo CFLAGS: -I${SRCDIR}/../../../kernels/library
// #cgo LDFLAGS: -lwarpkernels
// #include <warpkernels.h>
import "C"

func compute(counters, steps, lines []int32) int {
	return int(C.compute((*C.int)(&counters[0]), (*C.int)(&steps[0]), (*C.int)(&lines[0]), C.int(len(counters))))
}
