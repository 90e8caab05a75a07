package index_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warptest/warptest/gpu"
	"github.com/warptest/warptest/gpu/gputest"
	"github.com/warptest/warptest/kernels/index"
)

func load(t *testing.T) *index.Printer {
	printer, err := index.Load(gputest.Device(t))
	require.NoError(t, err)
	return printer
}

func shape(gridX, gridY, blockX, blockY int) gpu.Config {
	return gpu.Config{Grid: gpu.Dim3{X: gridX, Y: gridY}, Block: gpu.Dim3{X: blockX, Y: blockY}}
}

func TestEveryThreadPrintsOnce(t *testing.T) {
	printer := load(t)
	for _, config := range []gpu.Config{
		shape(1, 1, 1, 1), shape(3, 2, 5, 3), shape(1, 1, 31, 1), shape(2, 1, 33, 1), shape(7, 5, 2, 2), shape(2, 2, 32, 32),
	} {
		t.Run(fmt.Sprint(config), func(t *testing.T) {
			got, err := printer.Indices(config)
			require.NoError(t, err)
			assert.Equal(t, index.Reference(config), got)
		})
	}
}

func TestReference(t *testing.T) {
	assert.Equal(t, []string{
		"block (0,0) thread (0,0)\n", "block (0,0) thread (1,0)\n", "block (0,1) thread (0,0)\n", "block (0,1) thread (1,0)\n",
	}, index.Reference(shape(1, 2, 2, 1)))
}

func TestTooMuchOutputIsRefused(t *testing.T) {
	_, err := load(t).Indices(shape(512, 512, 2, 2))
	assert.ErrorContains(t, err, "1048576 threads would print more")
}

func TestBlocksToCover1024(t *testing.T) {
	for block, want := range map[int]int{1024: 1, 512: 2, 256: 4, 128: 8} {
		assert.Equal(t, want, gpu.Cover(1024, block).Grid.X, "blocks of %d", block)
	}
}

func TestLegalShapes(t *testing.T) {
	printer := load(t)
	configs := []gpu.Config{shape(1, 1, 1, 1), shape(1, 1, 32, 32), shape(1, 1, 16, 64), shape(1, 65535, 1, 1)}
	huge := shape(8192, 8192, 1, 1)
	if gputest.FullSize(t) {
		configs = append(configs, huge)
	}
	for _, config := range configs {
		got, err := printer.Hello(config)
		require.NoError(t, err, config)
		assert.Equal(t, "Hello \n", got, config)
	}
	_, err := printer.Greeting.Bind(huge)
	assert.NoError(t, err)
}

func TestIllegalShapes(t *testing.T) {
	printer := load(t)
	for want, config := range map[string]gpu.Config{
		"block (33,33,1) has 1089 threads; the limit is 1024": shape(1, 1, 33, 33),
		"block (16,65,1) has 1040 threads; the limit is 1024": shape(1, 1, 16, 65),
		"block (64,64,1) has 4096 threads; the limit is 1024": shape(1, 1, 64, 64),
		"grid Y is 65536; the limit is 65535":                 shape(1, 65536, 1, 1),
	} {
		_, err := printer.Hello(config)
		assert.ErrorContains(t, err, "print.cu:4: launch-config: "+want)
	}
}
