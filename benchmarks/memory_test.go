package benchmarks

import (
	"cmp"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/warptest/warptest/gpu"
	"github.com/warptest/warptest/gpu/gpubench"
	"github.com/warptest/warptest/gpu/gputest"
	"github.com/warptest/warptest/kernels/memory"
	"github.com/warptest/warptest/kernels/transpose"
)

// "cudaMalloc with copies is much faster than cudaMallocManaged."
//
// Every round trip starts with the data on the host and ends by reading the
// result there, so managed memory pays for its page moves in whichever step they
// fall. ns/op is the round trip. Allocating is paid once, so it is reported beside it.
func BenchmarkMemory(b *testing.B) {
	needsClock(b)
	t := newHostTransposition(b, referenceShape(b))
	// Without red zones, whose painting would count as allocating.
	d, err := gpu.Open(gputest.Device(b).Properties().Spec)
	require.NoError(b, err)
	defer func() { require.NoError(b, d.Close()) }()

	for _, kernel := range []transpose.Variant{transpose.Naive, transpose.Tiled} {
		transposer, err := transpose.Load(d, kernel)
		require.NoError(b, err)
		for _, strategy := range memory.Strategies {
			b.Run(fmt.Sprintf("shape=%v/kernel=%s/%s", t.shape, kernel, variantName(strategy)), func(b *testing.B) {
				start := time.Now()
				trip, err := memory.Allocate(strategy, transposer, t.rows, t.columns)
				allocating := time.Since(start)
				require.NoError(b, err)
				defer trip.Free()

				gpubench.Phases(b, d, func(s *gpu.Stream, done func(string) error) error {
					return cmp.Or(trip.Upload(s), done("upload"), trip.Transpose(s), done("kernel"), trip.Download(s), done("download"))
				}, gpubench.Prepare(func(*gpu.Stream) error {
					// Writing both arrays brings their pages to the host.
					copy(trip.In, t.in)
					clear(trip.Out)
					return nil
				}))
				t.check(b, trip.Out)
				b.ReportMetric(float64(allocating), "allocate-ns/op")
			})
		}
	}
}
