package gpubench_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/warptest/warptest/gpu"
	"github.com/warptest/warptest/gpu/gpubench"
	"github.com/warptest/warptest/gpu/gputest"
)

// BenchmarkOwnCost reports how long benchmarking a copy takes by the wall clock: the whole call, and one turn of its loop.
// To compare with a release, copy this file and testdata/copies.cu into it.
func BenchmarkOwnCost(b *testing.B) {
	if !gputest.Device(b).Properties().HasClock {
		b.Skip("this needs a GPU")
	}
	for _, n := range []int{1 << 12, 1 << 20, 1 << 24, 1 << 26} {
		x, y := gputest.Random[float32](b, n), make([]float32, n)
		b.Run(fmt.Sprint("n=", n), func(b *testing.B) {
			k := gputest.Kernel(b, "testdata/copies.cu", "copy")
			start := time.Now()
			gpubench.Launch(b, k, gpu.Cover(n/16, 256), x, gputest.Out(y), n)
			b.ReportMetric(time.Since(start).Seconds(), "wall-sec")
			b.ReportMetric(b.Elapsed().Seconds()/float64(b.N), "wall-sec/op")
		})
	}
}
