package benchmarks

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warptest/warptest/kernels/reduce"
	"github.com/warptest/warptest/kernels/transpose"
	"github.com/warptest/warptest/kernels/vector"
)

// The checks on the device must agree with the host's references, and see a single wrong element.
func TestChecksOnTheDevice(t *testing.T) {
	const rows, columns, n = 7, 11, 7 * 11
	add, sum, turn := newAddition(t, n), newSummation(t, n), newTransposition(t, shape{rows, columns})
	x, y, ints := make([]float32, n), make([]float32, n), make([]int32, n)
	require.NoError(t, add.a.Download(x))
	require.NoError(t, add.b.Download(y))
	require.NoError(t, sum.data.Download(ints))
	assert.NotEqual(t, x, y)
	assert.Equal(t, sum.want, reduce.Reference(ints))

	sums, turned := vector.Reference(make([]float32, n), x, y), transpose.Reference(x, rows, columns)
	for wrong := range int64(2) {
		require.NoError(t, add.c.Upload(sums))
		require.NoError(t, turn.out.Upload(turned))
		assert.Equal(t, wrong, add.tally(t, "countWrongSums", add.c, n))
		assert.Equal(t, wrong, turn.tally(t, "countWrongTransposed", turn.out, rows, columns))
		sums[n-1]++
		turned[n-1]++
	}
	add.spoil(t, add.c)
	assert.EqualValues(t, n, add.tally(t, "countWrongSums", add.c, n))
}
