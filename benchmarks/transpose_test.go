package benchmarks

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/warptest/warptest/gpu"
	"github.com/warptest/warptest/gpu/gpubench"
	"github.com/warptest/warptest/gpu/gputest"
	"github.com/warptest/warptest/kernels/transpose"
)

// A hostTransposition is a matrix with its expected result.
type hostTransposition struct {
	shape
	in, want, got []float32
}

func newHostTransposition(b *testing.B, s shape) *hostTransposition {
	in := gputest.Random[float32](b, s.elements())
	return &hostTransposition{s, in, transpose.Reference(in, s.rows, s.columns), make([]float32, len(in))}
}

func (t *hostTransposition) check(b *testing.B, got []float32) {
	gputest.Close(b, t.want, got, gputest.Exact(), gputest.Columns(t.rows))
}

func (t *hostTransposition) benchmark(b *testing.B, name string, load func(*gpu.Device) (*transpose.Transposer, error)) {
	b.Run(name, func(b *testing.B) {
		transposer, err := load(gputest.Device(b))
		require.NoError(b, err)
		gpubench.Launch(b, transposer.Kernel, transposer.Config(t.rows, t.columns), t.in, gputest.Out(t.got), t.rows, t.columns)
		t.check(b, t.got)
	})
}

// "Tiling wins" and "16×16 is best for large matrices."
func BenchmarkTranspose(b *testing.B) {
	for _, s := range []shape{referenceShape(b), sized(b, shape{3001, 2999}, shape{301, 299})} {
		b.Run(fmt.Sprint("shape=", s), func(b *testing.B) {
			t := newHostTransposition(b, s)
			for _, variant := range transpose.Variants {
				t.benchmark(b, variantName(variant), func(d *gpu.Device) (*transpose.Transposer, error) {
					return transpose.Load(d, variant)
				})
			}
			b.Run("variant=memcpy", func(b *testing.B) { copyOnDevice(b, t.in, t.got) })
			if s == referenceShape(b) {
				sweepBlocks(b, t)
			}
		})
	}
}

// sweepBlocks leaves out 16×16, which the variants have by default.
func sweepBlocks(b *testing.B, t *hostTransposition) {
	for _, tile := range sized(b, []int{2, 4, 8, 32}, []int{8, 32}) {
		for _, variant := range []transpose.Variant{transpose.Naive, transpose.Tiled, transpose.Padded} {
			t.benchmark(b, fmt.Sprintf("block=%dx%d/%s", tile, tile, variantName(variant)), func(d *gpu.Device) (*transpose.Transposer, error) {
				return transpose.LoadWithTile(d, variant, tile)
			})
		}
	}
}

// copyOnDevice moves the same bytes in order, which no transpose can beat by much.
func copyOnDevice(b *testing.B, values, got []float32) {
	needsClock(b)
	d := gputest.Device(b)
	src, err := gpu.AllocFrom(d, values)
	require.NoError(b, err)
	defer src.Free()
	dst, err := gpu.Alloc[float32](d, len(values))
	require.NoError(b, err)
	defer dst.Free()

	gpubench.Run(b, d, func(s *gpu.Stream) error { return s.Copy(dst, src) }, gpubench.Bytes(2*4*len(values)))
	require.NoError(b, dst.Download(got))
	gputest.Close(b, values, got, gputest.Exact())
}
