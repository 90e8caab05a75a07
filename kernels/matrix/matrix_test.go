package matrix_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warptest/warptest/gpu"
	"github.com/warptest/warptest/gpu/gputest"
	"github.com/warptest/warptest/kernels/matrix"
)

func TestAdd(t *testing.T) {
	shapes := [][2]int{{0, 0}, {0, 5}, {1, 1}, {31, 33}, {32, 32}, {33, 31}, {255, 2}, {256, 8}, {257, 9}, {3, 101}, {211, 7}}
	if gputest.FullSize(t) {
		shapes = append(shapes, [2]int{4096, 4096})
	}
	for _, variant := range matrix.Variants {
		adder, err := matrix.Load(gputest.Device(t), variant)
		require.NoError(t, err)
		for _, block := range []gpu.Dim3{{X: 32, Y: 32}, {X: 16, Y: 16}, {X: 32, Y: 8}, {X: 5, Y: 3}} {
			adder.Block = block
			for _, shape := range shapes {
				nx, ny := shape[0], shape[1]
				t.Run(fmt.Sprintf("variant=%s/block=%dx%d/nx=%d/ny=%d", variant, block.X, block.Y, nx, ny), func(t *testing.T) {
					a, b, got := gputest.Random[float32](t, nx*ny), gputest.Random[float32](t, nx*ny), make([]float32, nx*ny)
					gputest.Launch(t, adder.Kernel, adder.Config(nx, ny), a, b, gputest.Out(got), nx, ny)
					gputest.Close(t, matrix.Reference(a, b, nx, ny), got, gputest.Exact(), gputest.Columns(nx))
				})
			}
		}
	}
}

func TestMoreRowsThanAGridHas(t *testing.T) {
	const nx, ny = 2, 70001
	a, b := gputest.Random[float32](t, nx*ny), gputest.Random[float32](t, nx*ny)
	for _, variant := range matrix.Variants {
		adder, err := matrix.Load(gputest.Device(t), variant)
		require.NoError(t, err)
		adder.Block = gpu.Dim3{X: 2}
		got, err := adder.Add(a, b, nx, ny)
		require.NoError(t, err)
		gputest.Close(t, matrix.Reference(a, b, nx, ny), got, gputest.Exact(), gputest.Columns(nx))

		_, err = adder.Add(a, b, ny, ny)
		assert.ErrorContains(t, err, "are not both 70001 rows of 70001")
	}
}
