// Package caller uses libwarpkernels.so over cgo. CGO_CFLAGS and CGO_LDFLAGS say where that is.
package caller

// #cgo LDFLAGS: -lwarpkernels
// #include <warpkernels.h>
import "C"

func compute(counters, steps, lines []int32) int {
	return int(C.compute((*C.int)(&counters[0]), (*C.int)(&steps[0]), (*C.int)(&lines[0]), C.int(len(counters))))
}
