package benchmarks

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/warptest/warptest/gpu/gpubench"
	"github.com/warptest/warptest/gpu/gputest"
	"github.com/warptest/warptest/kernels/reduce"
)

// "Each step of the ladder is faster." The five steps stop at a partial sum for
// each block; fast and host give the total.
func BenchmarkReduce(b *testing.B) {
	for _, n := range sized(b, []int{1 << 20, 1 << 24}, []int{1 << 18}) {
		b.Run(fmt.Sprint("n=", n), func(b *testing.B) {
			values := gputest.Random[int32](b, n, gputest.Range(0, 256))
			want, inputBytes := reduce.Reference(values), gpubench.Bytes(4*n)

			for _, variant := range reduce.Ladder {
				b.Run(variantName(variant), func(b *testing.B) {
					step, err := reduce.Load(gputest.Device(b), variant)
					require.NoError(b, err)
					config := step.Config(n)
					partials := make([]int32, config.Grid.X)
					gpubench.Launch(b, step.Kernel, config, gputest.InOut(slices.Clone(values)), gputest.Out(partials), n, inputBytes)
					require.Equal(b, want, reduce.Reference(partials))
				})
			}
			b.Run("variant=fast", func(b *testing.B) {
				fast, err := reduce.LoadFast(gputest.Device(b))
				require.NoError(b, err)
				config, total := fast.Config(n), make([]int64, 1)
				gpubench.Launch(b, fast.Kernel, config, values, n,
					gputest.Out(total), gputest.Scratch[int64](config.Grid.X), gputest.InOut([]uint32{0}), inputBytes)
				require.Equal(b, want, total[0])
			})
			b.Run("variant=host", func(b *testing.B) {
				needsClock(b)
				var got int64
				for b.Loop() {
					got = reduce.Reference(values)
				}
				require.Equal(b, want, got)
			})
		})
	}
}
