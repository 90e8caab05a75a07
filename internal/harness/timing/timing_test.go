package timing

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warptest/warptest/internal/backend"
)

func TestMedian(t *testing.T) {
	for want, values := range map[float64][]float64{
		0: nil, 7: {7}, 2: {3, 1, 2}, 2.5: {4, 1, 3, 2}, 5: {5, 5, 5}, 6: {1, 6, 6, 900},
		// Between two ticks, by their shares.
		8: {0, 0, 0, 32}, 16: {0, 0, 32, 32}, 24: {0, 32, 32, 32},
	} {
		assert.Equal(t, want, Median(values), "%v", values)
	}
}

func repeated(n int, nanoseconds, megahertz float64) []Sample {
	return slices.Repeat([]Sample{{nanoseconds, megahertz}}, n)
}

func TestSummarize(t *testing.T) {
	var scattered []Sample
	for i := range 10 {
		scattered = append(scattered, Sample{float64(50_000 + i%5*5000), 1980})
	}
	for name, c := range map[string]struct {
		samples []Sample
		median  float64
		warning string
	}{
		"steady":           {repeated(20, 50_000, 1975), 50_000, ""},
		"a short kernel":   {slices.Concat(repeated(10, 2000, 1980), repeated(10, 2064, 1980)), 2032, ""},
		"once throttled":   {slices.Concat(repeated(19, 50_000, 1980), repeated(1, 90_000, 1200)), 50_000, ""},
		"often throttled":  {slices.Concat(repeated(12, 50_000, 1980), repeated(8, 90_000, 1200)), 50_000, "8 of 20 samples were dropped"},
		"always throttled": {repeated(20, 90_000, 1200), 90_000, "throttled in 20 of 20 samples, to about 1200 of 1980 MHz"},
		"drifting":         {slices.Concat(repeated(10, 50_000, 1980), repeated(10, 55_000, 1980)), 52_500, "moved by +10.0%"},
		"scattered":        {scattered, 60_000, "known only to ±"},
		"few":              {repeated(3, 50_000, 1980), 50_000, "of 3 samples, too few"},
	} {
		t.Run(name, func(t *testing.T) {
			got := Summarize(c.samples, 1980)
			assert.Equal(t, c.median, got.Median)
			if c.warning == "" {
				assert.Empty(t, got.Warnings)
				return
			}
			require.Len(t, got.Warnings, 1)
			assert.Contains(t, got.Warnings[0], c.warning)
		})
	}
}

// between puts work, whose calls come in order, between a gate that ends at 1 ms and a probe that starts at 2 ms.
func between(work ...[2]int64) []backend.Activity {
	all := []backend.Activity{{Kernel: "restore", Call: 1, Start: 1, End: 9}, {Kernel: GateKernel, Call: 2, Start: 10, End: 1e6}}
	for i, span := range work {
		all = append(all, backend.Activity{Call: uint32(3 + i), Start: span[0], End: span[1]})
	}
	all = append(all, backend.Activity{Kernel: ProbeKernel, Call: 99, Start: 2e6, End: 2e6 + 9000})
	slices.Reverse(all)
	return all
}

func TestSpans(t *testing.T) {
	spans, err := Spans(between([2]int64{1_001_000, 1_009_000}, [2]int64{1_002_000, 1_003_000}, [2]int64{1_010_000, 1_011_000}), 1)
	require.NoError(t, err)
	assert.Equal(t, []float64{10_000}, spans)

	for want, activity := range map[error][]backend.Activity{
		ErrNoWork:      between(),
		ErrOtherStream: between([2]int64{1_001_000, 1_009_000}, [2]int64{500, 900}),
		errLostRecords: between([2]int64{1_001_000, 1_009_000})[1:],
	} {
		_, err := Spans(activity, 1)
		require.ErrorIs(t, err, want)
	}
	_, err = Spans(between([2]int64{1_001_000, 3e6}), 1)
	assert.ErrorIs(t, err, ErrOtherStream)
}
