package benchmarks

import (
	"cmp"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/warptest/warptest/gpu"
	"github.com/warptest/warptest/gpu/gpubench"
	"github.com/warptest/warptest/gpu/gputest"
	"github.com/warptest/warptest/kernels/vector"
)

// Where does the GPU overtake the host, with and without copies?
func BenchmarkVectorAdd(b *testing.B) {
	for _, n := range sized(b, []int{1 << 10, 1 << 14, 1 << 17, 1 << 20, 1 << 24}, []int{1 << 18}) {
		b.Run(fmt.Sprint("n=", n), func(b *testing.B) {
			x, y, got := gputest.Random[float32](b, n), gputest.Random[float32](b, n), make([]float32, n)
			want := vector.Reference(make([]float32, n), x, y)
			run := func(name string, benchmark func(*testing.B)) {
				b.Run(name, func(b *testing.B) {
					clear(got)
					benchmark(b)
					gputest.Close(b, want, got, gputest.Exact())
				})
			}

			for _, variant := range vector.Variants {
				run(variantName(variant), func(b *testing.B) {
					adder, err := vector.Load(gputest.Device(b), variant)
					require.NoError(b, err)
					gpubench.Launch(b, adder.Kernel, adder.Config(n), x, y, gputest.Out(got), n)
				})
			}
			run("variant=withCopies", func(b *testing.B) { addWithCopies(b, got, x, y) })
			run("variant=host", func(b *testing.B) {
				needsClock(b)
				for b.Loop() {
					vector.Reference(got, x, y)
				}
			})
		})
	}
}

// addWithCopies is the fast add as a Go program sees it: from slices to a slice.
func addWithCopies(b *testing.B, sum, x, y []float32) {
	needsClock(b)
	d, n := gputest.Device(b), len(sum)
	adder, err := vector.Load(d, vector.Fast)
	require.NoError(b, err)
	all, err := gpu.Alloc[float32](d, 3*n)
	require.NoError(b, err)
	defer all.Free()
	dx, dy, dSum := all.Slice(0, n), all.Slice(n, 2*n), all.Slice(2*n, 3*n)
	add, err := adder.Kernel.Bind(adder.Config(n), dx, dy, dSum, n)
	require.NoError(b, err)
	gpubench.Run(b, d, func(s *gpu.Stream) error {
		return cmp.Or(dx.Upload(x), dy.Upload(y), s.Start(add), s.Sync(), dSum.Download(sum))
	}, gpubench.HostClock())
}
