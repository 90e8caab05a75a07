package example

import (
	"fmt"
	"testing"

	"github.com/warptest/warptest/gpu"
	"github.com/warptest/warptest/gpu/gpubench"
	"github.com/warptest/warptest/gpu/gputest"
)

func TestScale(t *testing.T) {
	scale := gputest.Kernel(t, "scale.cu", "scale")
	for _, n := range gputest.EdgeSizes(256) {
		t.Run(fmt.Sprint("n=", n), func(t *testing.T) {
			x, got := gputest.Random[float32](t, n), make([]float32, n)
			gputest.Launch(t, scale, gpu.Cover(n, 256), x, gputest.Out(got), 2.5, n)
			gputest.Close(t, scaleOnHost(x, 2.5), got)
		})
	}
}

func BenchmarkScale(b *testing.B) {
	const n = 1 << 24
	x, got := gputest.Random[float32](b, n), make([]float32, n)
	gpubench.Launch(b, gputest.Kernel(b, "scale.cu", "scale"), gpu.Cover(n, 256), x, gputest.Out(got), 2.5, n)
}

func scaleOnHost(x []float32, factor float32) []float32 {
	y := make([]float32, len(x))
	for i := range x {
		y[i] = factor * x[i]
	}
	return y
}
