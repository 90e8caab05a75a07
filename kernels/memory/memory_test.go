package memory_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/warptest/warptest/gpu/gputest"
	"github.com/warptest/warptest/kernels/memory"
	"github.com/warptest/warptest/kernels/transpose"
)

func TestRoundTrip(t *testing.T) {
	transposer, err := transpose.Load(gputest.Device(t), transpose.Tiled)
	require.NoError(t, err)
	s, err := gputest.Device(t).NewStream()
	require.NoError(t, err)
	shapes := [][2]int{{0, 0}, {1, 1}, {15, 17}, {101, 211}}
	if gputest.FullSize(t) {
		shapes = append(shapes, [2]int{4096, 4096})
	}
	for _, strategy := range memory.Strategies {
		for _, shape := range shapes {
			rows, columns := shape[0], shape[1]
			t.Run(fmt.Sprintf("variant=%s/shape=%dx%d", strategy, rows, columns), func(t *testing.T) {
				trip, err := memory.Allocate(strategy, transposer, rows, columns)
				if errors.Is(err, errors.ErrUnsupported) {
					t.Skip(err)
				}
				require.NoError(t, err)
				defer trip.Free()
				for range 2 {
					in := gputest.Random[float32](t, rows*columns)
					copy(trip.In, in)
					require.NoError(t, trip.Upload(s))
					require.NoError(t, trip.Transpose(s))
					require.NoError(t, trip.Download(s))
					gputest.Close(t, transpose.Reference(in, rows, columns), trip.Out, gputest.Exact(), gputest.Columns(rows))
				}
			})
		}
	}
}
