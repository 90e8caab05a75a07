package benchmarks

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/warptest/warptest/gpu"
	"github.com/warptest/warptest/gpu/gpubench"
	"github.com/warptest/warptest/gpu/gputest"
	"github.com/warptest/warptest/kernels/index"
)

func BenchmarkPrint(b *testing.B) {
	config := gpu.Config{Grid: gpu.Dim3{X: 3, Y: 2}, Block: gpu.Dim3{X: 5, Y: 3}}
	printer, err := index.Load(gputest.Device(b))
	require.NoError(b, err)
	b.Run("variant=printf_base", func(b *testing.B) {
		greeting, err := printer.Hello(config)
		require.NoError(b, err)
		require.Equal(b, "Hello \n", greeting)
		gpubench.Launch(b, printer.Greeting, config)
	})
	b.Run("variant=grid_block_Idx", func(b *testing.B) {
		lines, err := printer.Indices(config)
		require.NoError(b, err)
		require.Equal(b, index.Reference(config), lines)
		gpubench.Launch(b, printer.Positions, config)
	})
}
