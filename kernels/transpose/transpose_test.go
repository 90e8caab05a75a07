package transpose_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warptest/warptest/gpu"
	"github.com/warptest/warptest/gpu/gputest"
	"github.com/warptest/warptest/kernels/transpose"
)

// counting has in[i] = i, which float32 holds exactly up to 4096².
func counting(n int) []float32 {
	in := make([]float32, n)
	for i := range in {
		in[i] = float32(i)
	}
	return in
}

func checkShapes(t *testing.T, transposer *transpose.Transposer, shapes [][2]int) {
	for _, shape := range shapes {
		rows, columns := shape[0], shape[1]
		t.Run(fmt.Sprintf("shape=%dx%d", rows, columns), func(t *testing.T) {
			in, got := counting(rows*columns), make([]float32, rows*columns)
			kernel, config := transposer.Plan(rows, columns)
			gputest.Launch(t, kernel, config, in, gputest.Out(got), rows, columns)
			gputest.Close(t, transpose.Reference(in, rows, columns), got, gputest.Exact(), gputest.Columns(rows))
		})
	}
}

func referenceShape(t *testing.T) [2]int {
	if gputest.FullSize(t) {
		return [2]int{4096, 4096}
	}
	return [2]int{256, 256}
}

func TestShapes(t *testing.T) {
	for _, variant := range transpose.Variants {
		t.Run(fmt.Sprint("variant=", variant), func(t *testing.T) {
			transposer, err := transpose.Load(gputest.Device(t), variant)
			require.NoError(t, err)
			checkShapes(t, transposer, [][2]int{
				{0, 0}, {0, 7}, {7, 0}, {1, 1}, {15, 17}, {16, 16}, {17, 15}, {31, 33}, {63, 65}, {64, 64}, {65, 63},
				{1, 257}, {257, 1}, {101, 211}, referenceShape(t),
			})
		})
	}
}

func TestTileSweep(t *testing.T) {
	for _, variant := range []transpose.Variant{transpose.Naive, transpose.Tiled, transpose.Padded} {
		for _, tile := range []int{2, 4, 8, 16, 32} {
			t.Run(fmt.Sprintf("variant=%s/tile=%d", variant, tile), func(t *testing.T) {
				t.Parallel()
				transposer, err := transpose.LoadWithTile(gputest.Device(t), variant, tile)
				require.NoError(t, err)
				shapes := [][2]int{{tile - 1, tile + 1}, {67, 131}, referenceShape(t)}
				if tile == 2 {
					shapes = append(shapes, [2]int{3, 140001}) // more blocks than a grid's Y holds
				}
				checkShapes(t, transposer, shapes)
			})
		}
	}
}

func TestTranspose(t *testing.T) {
	transposer, err := transpose.Load(gputest.Device(t), transpose.Fast)
	require.NoError(t, err)
	got, err := transposer.Transpose([]float32{1, 2, 3, 4, 5, 6}, 2, 3)
	require.NoError(t, err)
	assert.Equal(t, []float32{1, 4, 2, 5, 3, 6}, got)

	_, err = transposer.Transpose(got, 2, 2)
	require.ErrorContains(t, err, "6 elements are not 2 rows of 2")
	_, err = transpose.LoadWithTile(gputest.Device(t), transpose.Tiled, 64)
	assert.ErrorContains(t, err, "a tile of 64 needs 4096 threads")
}

func TestTraffic(t *testing.T) {
	gputest.UseSimulator(t)
	const side, warps = 128, 128 * 128 / 32
	count := func(variant transpose.Variant) gpu.Traffic {
		transposer, err := transpose.Load(gputest.Device(t), variant)
		require.NoError(t, err)
		kernel, config := transposer.Plan(side, side)
		return gputest.CountTraffic(t, kernel, config,
			counting(side*side), gputest.Out(make([]float32, side*side)), side, side)
	}
	coalesced := gpu.Counts{LoadRequests: warps, LoadSectors: 4 * warps, StoreRequests: warps, StoreSectors: 4 * warps}

	strided, conflicting := coalesced, coalesced
	strided.LoadSectors, conflicting.SharedLoadConflicts = 16*warps, 7*warps
	assert.Equal(t, strided, count(transpose.Naive).Counts)
	assert.Equal(t, conflicting, count(transpose.Tiled).Counts)

	fast := count(transpose.Fast)
	gputest.NoBankConflicts(t, fast)
	assert.Equal(t, gpu.Counts{LoadRequests: warps / 4, LoadSectors: 4 * warps, StoreRequests: warps / 4, StoreSectors: 4 * warps}, fast.Counts)
}
