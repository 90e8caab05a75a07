package caller

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCompute(t *testing.T) {
	for _, n := range []int{1, 1024, 1025, 5000} {
		t.Run(fmt.Sprint("n=", n), func(t *testing.T) {
			t.Parallel()
			counters, steps, lines := slices.Repeat([]int32{-2, 3}, n)[:n], slices.Repeat([]int32{10}, n), make([]int32, n)
			require.Zero(t, compute(counters, steps, lines))
			require.Equal(t, slices.Repeat([]int32{8, 3}, n)[:n], counters)
			require.Equal(t, slices.Repeat([]int32{-1, 0}, n)[:n], lines)
		})
	}
}
