package graph_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/warptest/warptest/gpu/gputest"
	"github.com/warptest/warptest/kernels/graph"
	"github.com/warptest/warptest/kernels/vector"
)

func TestEveryReplaySeesNewInputs(t *testing.T) {
	for _, n := range append(gputest.EdgeSizes(256), 1e6) {
		t.Run(fmt.Sprint("n=", n), func(t *testing.T) {
			pipeline, err := graph.New(gputest.Device(t), n)
			require.NoError(t, err)
			defer pipeline.Close()
			s, err := gputest.Device(t).NewStream()
			require.NoError(t, err)
			captured, err := pipeline.Capture(s)
			require.NoError(t, err)

			replay, queue := func() error { return s.Replay(captured) }, func() error { return pipeline.Queue(s) }
			for _, run := range []func() error{replay, replay, queue, replay} {
				copy(pipeline.A, gputest.Random[float32](t, n))
				copy(pipeline.B, gputest.Random[float32](t, n))
				require.NoError(t, run())
				require.NoError(t, s.Sync())
				gputest.Close(t, vector.Reference(make([]float32, n), pipeline.A, pipeline.B), pipeline.Sum, gputest.Exact())
			}
		})
	}
}
