package gputest_test

import (
	"math"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/x448/float16"

	"github.com/warptest/warptest/gpu/gputest"
	"github.com/warptest/warptest/internal/harness/trial"
)

func TestTheLoggedSeedRepeatsTheValues(t *testing.T) {
	draw := func(t *testing.T) (values [2][]float32, log string) {
		log = trial.Run(t, func(tb testing.TB) {
			values = [2][]float32{gputest.Random[float32](tb, 8), gputest.Random[float32](tb, 8)}
		}).Log
		return values, log
	}
	first, log := draw(t)
	assert.NotEqual(t, first[0], first[1], "each call differs")
	seed := regexp.MustCompile(`WARPTEST_SEED=(\d+)`).FindStringSubmatch(log)
	require.NotNil(t, seed, log)

	t.Setenv("WARPTEST_SEED", seed[1])
	again, _ := draw(t)
	assert.Equal(t, first, again)
	t.Run("another test", func(t *testing.T) {
		others, _ := draw(t)
		assert.NotEqual(t, first, others)
	})
	t.Setenv("WARPTEST_SEED", seed[1]+"0")
	again, _ = draw(t)
	assert.NotEqual(t, first, again)
}

func extremes[T gputest.Number](values []T) [2]T { return [2]T{slices.Min(values), slices.Max(values)} }

func TestRanges(t *testing.T) {
	const n = 100000
	floats := extremes(gputest.Random[float32](t, n))
	assert.True(t, -1 <= floats[0] && floats[0] < -0.99 && 0.99 < floats[1] && floats[1] < 1, floats)
	assert.Equal(t, [2]int8{-128, 127}, extremes(gputest.Random[int8](t, n)))
	assert.Equal(t, [2]uint32{0, 255}, extremes(gputest.Random[uint32](t, n)))
	assert.Equal(t, [2]int{-3, 4}, extremes(gputest.Random[int](t, n, gputest.Range(-3, 5))))
	assert.Negative(t, slices.Min(gputest.Random[int64](t, n, gputest.Range(math.MinInt64, math.MaxInt64))))
	halves := extremes(gputest.Random[float16.Float16](t, n, gputest.Range(1, 2)))
	assert.Equal(t, [2]float32{1, 2 - 1.0/1024}, [2]float32{halves[0].Float32(), halves[1].Float32()})

	for _, bad := range []func(testing.TB){
		func(tb testing.TB) { gputest.Random[float32](tb, -1) },
		func(tb testing.TB) { gputest.Random[float32](tb, 1, gputest.Range(1, 1)) },
		func(tb testing.TB) { gputest.Random[float32](tb, 1, gputest.Range(1+1e-12, 1+2e-12)) },
		func(tb testing.TB) { gputest.Random[float16.Float16](tb, 1, gputest.Range(0, 1e5)) },
		func(tb testing.TB) { gputest.Random[uint8](tb, 1, gputest.Range(0, 257)) },
		func(tb testing.TB) { gputest.Random[uint8](tb, 1, gputest.Range(-1, 1)) },
	} {
		assert.Contains(t, failure(t, bad), "cannot draw")
	}
	t.Setenv("WARPTEST_SEED", "abc")
	assert.Contains(t, failure(t, func(tb testing.TB) { gputest.Random[int](tb, 1) }), "WARPTEST_SEED=abc is not a seed")
}

func TestEdgeSizes(t *testing.T) {
	assert.Equal(t, []int{0, 1, 31, 32, 33, 255, 256, 257, 511, 512, 513, 1283, 10243}, gputest.EdgeSizes(256))
}
