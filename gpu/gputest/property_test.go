package gputest_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/warptest/warptest/gpu"
	"github.com/warptest/warptest/gpu/gputest"
)

func TestPropertyShrinks(t *testing.T) {
	for want, isWrong := range map[string]func(rows, columns int) bool{
		"rows=1025, columns=0": func(rows, _ int) bool { return rows > 1024 },
		"rows=33, columns=7":   func(rows, columns int) bool { return rows > 32 && rows%32 != 0 && columns >= 7 },
	} {
		assert.Contains(t, failure(t, func(tb testing.TB) {
			gputest.Property(tb, func(tb testing.TB, draw *gputest.Draw) {
				assert.False(tb, isWrong(draw.Size("rows", 5000), draw.Size("columns", 100)))
			})
		}), "the smallest failure found has "+want+" ")
	}
}

func TestPropertyFindsTailsAndOffsets(t *testing.T) {
	gputest.UseSimulator(t)
	k := gputest.Kernel(t, launchers, "copyFours")
	copies := func(multiple, step int) func(testing.TB) {
		return func(tb testing.TB) {
			gputest.Property(tb, func(tb testing.TB, draw *gputest.Draw) {
				n := multiple * draw.Size("n", 500)
				x, got := gputest.Random[float32](tb, n), make([]float32, n)
				gputest.Launch(tb, k, gpu.Cover(n, 64), gputest.Offset(step*draw.Offset("x"), x), gputest.Out(got), n)
				gputest.Close(tb, x, got)
			})
		}
	}
	copies(4, 4)(t)
	assert.Regexp(t, "has n=1, x=0 .*unwritten-output", failure(t, copies(1, 4)))
	assert.Regexp(t, "has n=1, x=1 .*misaligned", failure(t, copies(4, 1)))
}
