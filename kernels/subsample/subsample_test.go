package subsample_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warptest/warptest/gpu/gputest"
	"github.com/warptest/warptest/kernels/subsample"
)

func TestSizes(t *testing.T) {
	stepper, err := subsample.Load(gputest.Device(t))
	require.NoError(t, err)
	for _, n := range append(gputest.EdgeSizes(256), 3, 1024, 1025, 1e6) {
		t.Run(fmt.Sprint("n=", n), func(t *testing.T) {
			counters, steps, lines := gputest.Random[int32](t, n), gputest.Random[int32](t, n), gputest.Random[int32](t, n)
			wantCounters, wantLines := slices.Clone(counters), slices.Clone(lines)
			subsample.Reference(wantCounters, steps, wantLines)

			gputest.Launch(t, stepper.Kernel, stepper.Config(n), gputest.InOut(counters), steps, gputest.InOut(lines), n)
			gputest.Close(t, wantCounters, counters)
			gputest.Close(t, wantLines, lines)
		})
	}
}

func TestStep(t *testing.T) {
	stepper, err := subsample.Load(gputest.Device(t))
	require.NoError(t, err)
	counters, steps, lines := []int32{-1, 0, -5}, []int32{2, 2, 4}, []int32{10, 20, 30}
	require.NoError(t, stepper.Step(counters, steps, lines))
	assert.Equal(t, []int32{1, 0, -1}, counters)
	assert.Equal(t, []int32{9, 20, 29}, lines)

	assert.ErrorContains(t, stepper.Step(counters, steps[:2], lines), "3, 2 and 3 elements")
}
