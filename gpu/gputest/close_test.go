package gputest_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/x448/float16"

	"github.com/warptest/warptest/gpu"
	"github.com/warptest/warptest/gpu/gputest"
	"github.com/warptest/warptest/internal/harness/trial"
)

func closeCase[T gputest.Number](want, got []T, options ...gputest.CloseOption) func(testing.TB) bool {
	return func(tb testing.TB) bool { return gputest.Close(tb, want, got, options...) }
}

func TestClose(t *testing.T) {
	type f32 = []float32
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	half := func(x float32) []float16.Float16 { return []float16.Float16{float16.Fromfloat32(x)} }
	brain := func(x float32) []gpu.BFloat16 { return []gpu.BFloat16{gpu.ToBFloat16(x)} }
	for name, c := range map[string]struct {
		compare func(testing.TB) bool
		// failure is empty if it passes.
		failure string
	}{
		"empty":                             {closeCase(f32{}, nil), ""},
		"within the default":                {closeCase(f32{1}, f32{1.00001}), ""},
		"past the default":                  {closeCase(f32{1}, f32{1.00002}), "1 of 1 elements differ (rtol 1.3e-06, atol 1e-05)"},
		"atol shrinks with values":          {closeCase(f32{1e-9, 2e-9}, f32{1e-9, 2.1e-9}), "[1]: want 2e-09, got 2.1e-09"},
		"atol grows with values":            {closeCase(f32{1e6, 2e6, 0}, f32{1e6, 2e6, 5}), ""},
		"one huge value hides none":         {closeCase(f32{1, 1, 1e30}, f32{1, 2, 1e30}), "pattern: element 1"},
		"a mask hides none":                 {closeCase(f32{0.5, 0.25, -1e9, -1e9, -1e9}, f32{999, 0.25, -1e9, -1e9, -1e9}), "atol 2.5e-06"},
		"a mask hides no zero":              {closeCase(f32{0, -1e9, -1e9}, f32{0.01, -1e9, -1e9}), "want 0, got 0.01"},
		"a marker hides no tiny value":      {closeCase(f32{1e-9, math.MaxFloat32, math.MaxFloat32}, f32{2e-9, math.MaxFloat32, math.MaxFloat32}), "got 2e-09"},
		"large values keep their own scale": {closeCase(f32{1, 1e6, 1e6}, f32{1, 1e6 + 8, 1e6}), ""},
		"the sine of π":                     {closeCase(f32{1, 1.2e-16, -1}, f32{1, -8.7e-8, -1}), ""},
		"zeros":                             {closeCase(f32{0, 0}, f32{1e-7, 0}), ""},
		"float64 is tighter":                {closeCase([]float64{1}, []float64{1 + 1e-9}), "got 1.000000001"},
		"half":                              {closeCase(half(1), half(1.001)), ""},
		"half, wrong":                       {closeCase(half(1), half(1.5)), "want 1, got 1.5"},
		"bfloat16":                          {closeCase(brain(1), brain(1.01)), ""},
		"bfloat16, wrong":                   {closeCase(brain(-1), brain(1)), "want -1, got 1"},
		"integers are exact":                {closeCase([]int64{1 << 60}, []int64{1<<60 + 1}), "got 1152921504606846977"},
		"integers, given room":              {closeCase([]int8{-128, 100}, []int8{-127, 99}, gputest.Tolerance(0, 1)), ""},
		"integers far apart":                {closeCase([]int8{-128}, []int8{127}, gputest.Tolerance(0, 1)), "want -128, got 127"},
		"exact":                             {closeCase(f32{1}, f32{1.0000001}, gputest.Exact()), "1 of 1 elements differ pattern"},
		"short result":                      {closeCase(f32{1, 2}, f32{1}), "lengths differ: want 2 elements, got 1"},
		"unexpected NaN":                    {closeCase(f32{1, 2}, f32{1, nan}), "worst: [1]: want 2, got NaN"},
		"expected NaN":                      {closeCase(f32{nan, inf}, f32{nan, inf}), ""},
		"missing NaN":                       {closeCase(f32{nan}, f32{1}), "want NaN, got 1"},
		"finite for infinite":               {closeCase(f32{inf}, f32{1e38}), "want +Inf"},
		"loose atol":                        {closeCase(f32{1e-4}, f32{1e-4}, gputest.Tolerance(0, 1e-3)), "so loose that all zeros would pass"},
		"loose rtol":                        {closeCase(f32{5}, f32{5}, gputest.Tolerance(1, 0)), "so loose that all zeros would pass"},
		"loose, but zeros wanted":           {closeCase(f32{0}, f32{1e-4}, gputest.Tolerance(0, 1e-3)), ""},
		"NaN tolerance":                     {closeCase(f32{1}, f32{9}, gputest.Tolerance(math.NaN(), 0)), "is not usable"},
		"ragged columns":                    {closeCase(f32{1, 2, 3}, f32{1, 2, 3}, gputest.Columns(2)), "3 elements are not rows of 2"},
		"rows and columns": {closeCase(f32{1, 2, 3, 4, 5, 6}, f32{1, 2, 0, 4, 5, 0}, gputest.Columns(3), gputest.Exact()),
			"2 of 6 elements differ pattern: the last column, all of them 0 worst: row 1, column 2: want 6, got 0 " +
				"first: row 0, column 2: want 3, got 0 row 1, column 2: want 6, got 0"},
	} {
		t.Run(name, func(t *testing.T) {
			var passed bool
			outcome := trial.Run(t, func(tb testing.TB) { passed = c.compare(tb) })
			assert.Equal(t, c.failure == "", passed, outcome.Log)
			assert.Equal(t, c.failure != "", outcome.Failed)
			assert.Contains(t, outcome.Log, c.failure)
		})
	}
}

func TestSumOfAllowsRoundingButNotLostTerms(t *testing.T) {
	t.Setenv("WARPTEST_SEED", "1")
	const n = 1 << 16
	for _, low := range []float64{0, -1} {
		terms := gputest.Random[float32](t, n, gputest.Range(low, 1))
		var exact float64
		var inOrder float32
		for _, term := range terms {
			exact, inOrder = exact+float64(term), inOrder+term
		}
		want := []float32{float32(exact)}
		gputest.Close(t, want, []float32{inOrder}, gputest.SumOf(n, 1))
		failure(t, func(tb testing.TB) {
			gputest.Close(tb, want, []float32{inOrder - 2*slices.Max(terms)}, gputest.SumOf(n, 1))
		})
	}
}
