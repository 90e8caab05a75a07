package gputest_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/warptest/warptest/gpu/gputest"
	"github.com/warptest/warptest/internal/harness/trial"
)

func isClose(t *testing.T, want, got []float32) bool {
	return !trial.Run(t, func(tb testing.TB) { gputest.Close(tb, want, got) }).Failed
}

// logUniform is as likely to give each power of two between the limits.
func logUniform(random *rand.Rand, low, high float64) float64 {
	return low * math.Pow(high/low, random.Float64())
}

func fill(n int, value func() float64) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(value())
	}
	return values
}

// An error that fails among ordinary values fails too, whatever large values are mixed in and however many.
func TestLargeValuesNeverLoosenTheCheck(t *testing.T) {
	for seed := range uint64(2000) {
		random := rand.New(rand.NewPCG(seed, 1))
		size := logUniform(random, 1e-3, 1e3)
		ordinary := fill(int(logUniform(random, 1, 3000)), func() float64 { return size * (1 + 3*random.Float64()) * float64(1-2*random.IntN(2)) })
		ordinary = append(ordinary, make([]float32, random.IntN(3))...)

		far := max(size, 1) * logUniform(random, 1e6, 1e30)
		large := fill(int(logUniform(random, 1, 30_000)), [](func() float64){
			func() float64 { return -1e9 },
			func() float64 { return math.MaxFloat32 },
			func() float64 { return -100 * max(size, 1) },
			func() float64 { return far * (1 + random.Float64()) },
			func() float64 { return far * logUniform(random, 1, 1e4) },
		}[seed%5])

		// The scale is at most four times size, so this is just past the tolerance of any of them.
		wrong := slices.Clone(ordinary)
		wrong[random.IntN(len(wrong))] += float32(5e-5 * size)
		require.False(t, isClose(t, ordinary, wrong), "seed %d, alone", seed)

		want, got := slices.Concat(ordinary, large), slices.Concat(wrong, large)
		random.Shuffle(len(want), func(i, j int) { want[i], want[j], got[i], got[j] = want[j], want[i], got[j], got[i] })
		require.False(t, isClose(t, want, got), "seed %d, with %d values like %g", seed, len(large), large[0])
	}
}

// Sums of values of both signs come out near zero now and then, with the rounding error of their terms.
func TestRoundingNearZeroPasses(t *testing.T) {
	const terms = 16
	for seed := range uint64(1000) {
		random := rand.New(rand.NewPCG(seed, 2))
		size, n := logUniform(random, 1e-12, 1e12), int(logUniform(random, 16, 3000))
		want, got := make([]float32, n), make([]float32, n)
		for i := range want {
			exact := 0.0
			for _, term := range fill(terms, func() float64 { return size * random.NormFloat64() }) {
				exact, got[i] = exact+float64(term), got[i]+term
			}
			want[i] = float32(exact)
		}
		// One that cancels altogether, and masked ones beside them.
		want[0], got[0] = 0, float32(1e-6*size)
		masked := fill(random.IntN(4*n), func() float64 { return -math.MaxFloat32 })
		require.True(t, isClose(t, slices.Concat(want, masked), slices.Concat(got, masked)), "seed %d: %d sums of size %g", seed, n, size)
	}
}
