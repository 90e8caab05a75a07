package benchmarks

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/warptest/warptest/gpu"
	"github.com/warptest/warptest/gpu/gpubench"
	"github.com/warptest/warptest/gpu/gputest"
	"github.com/warptest/warptest/kernels/matrix"
)

// "2-D blocks on a 2-D grid are not always fastest."
func BenchmarkMatrixAdd(b *testing.B) {
	s := referenceShape(b)
	p := newAddition(b, s.elements())
	for _, block := range []gpu.Dim3{{X: 32, Y: 32}, {X: 16, Y: 16}, {X: 4, Y: 32}} {
		for _, variant := range matrix.Variants {
			b.Run(fmt.Sprintf("shape=%v/block=%dx%d/%s", s, block.X, block.Y, variantName(variant)), func(b *testing.B) {
				adder, err := matrix.Load(gputest.Device(b), variant)
				require.NoError(b, err)
				adder.Block = block
				gpubench.Launch(b, adder.Kernel, adder.Config(s.columns, s.rows), p.a, p.b, p.c, s.columns, s.rows, gpubench.FLOPs(s.elements()))
				p.check(b)
			})
		}
	}
}
