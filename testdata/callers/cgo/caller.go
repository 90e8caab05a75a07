// Package caller uses libwarpkernels.so over cgo. CGO_LDFLAGS says where that is.
package caller

// #cgo CFLAGS: -I${SRCDIR}/../../../kernels/library
// #cgo LDFLAGS: -lwarpkernels
// #include <warpkernels.h>
import "C"

func compute(counters, steps, lines []int32) int {
	return int(C.compute((*C.int)(&counters[0]), (*C.int)(&steps[0]), (*C.int)(&lines[0]), C.int(len(counters))))
}
