package benchmarks

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/warptest/warptest/gpu/gpubench"
	"github.com/warptest/warptest/gpu/gputest"
	"github.com/warptest/warptest/kernels/vector"
)

// "Launches are asynchronous": one kernel, by three clocks.
func BenchmarkTimer(b *testing.B) {
	needsClock(b)
	clocks := []struct {
		name    string
		options []any
	}{
		{"events", nil},
		{"hostSync", []any{gpubench.HostClock()}},
		{"hostNoSync", []any{gpubench.QueueClock()}},
	}
	for _, n := range []int{1 << 10, 1 << 24} {
		b.Run(fmt.Sprint("n=", n), func(b *testing.B) {
			x, got := gputest.Random[float32](b, n), make([]float32, n)
			y := gputest.Random[float32](b, n)
			want := vector.Reference(make([]float32, n), x, y)
			for _, clock := range clocks {
				b.Run(variantName(clock.name), func(b *testing.B) {
					adder, err := vector.Load(gputest.Device(b), vector.Guarded)
					require.NoError(b, err)
					// No GB/s: by two of these clocks it would be nonsense.
					args := append([]any{x, y, gputest.Out(got), n, gpubench.Bytes(0)}, clock.options...)
					gpubench.Launch(b, adder.Kernel, adder.Config(n), args...)
					gputest.Close(b, want, got, gputest.Exact())
				})
			}
		})
	}
}
