package benchmarks

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/warptest/warptest/gpu/gpubench"
	"github.com/warptest/warptest/gpu/gputest"
	"github.com/warptest/warptest/kernels/subsample"
)

func BenchmarkSubsample(b *testing.B) {
	n := sized[int](b, 1e6, 1e5)
	b.Run(fmt.Sprintf("n=%d/variant=deal_data", n), func(b *testing.B) {
		stepper, err := subsample.Load(gputest.Device(b))
		require.NoError(b, err)
		// A fixed pattern, since the traffic depends on which counters are negative.
		counters, steps, lines := make([]int32, n), gputest.Random[int32](b, n), gputest.Random[int32](b, n)
		for i := range counters {
			counters[i] = int32(i%3 - 1)
		}
		wantCounters, wantLines := slices.Clone(counters), slices.Clone(lines)
		subsample.Reference(wantCounters, steps, wantLines)

		gpubench.Launch(b, stepper.Kernel, stepper.Config(n), gputest.InOut(counters), steps, gputest.InOut(lines), n)
		gputest.Close(b, wantCounters, counters)
		gputest.Close(b, wantLines, lines)
	})
}
