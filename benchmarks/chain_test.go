package benchmarks

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/warptest/warptest/gpu"
	"github.com/warptest/warptest/gpu/gputest"
)

// A chain is some launches of a tiny kernel that counts them.
type chain struct {
	launches int
	launch   *gpu.Launch
	counter  *gpu.Buffer[uint32]
}

func newChain(b *testing.B, launches int) *chain {
	counter, err := gpu.AllocFrom(gputest.Device(b), []uint32{0})
	require.NoError(b, err)
	b.Cleanup(func() { require.NoError(b, counter.Free()) })
	launch, err := gputest.Kernel(b, "testdata/count.cu", "count").Bind(gpu.Cover(1, 1), counter)
	require.NoError(b, err)
	return &chain{launches, launch, counter}
}

func (c *chain) reset(s *gpu.Stream) error { return s.Fill(c.counter, 0) }

func (c *chain) queue(s *gpu.Stream) error {
	for range c.launches {
		if err := s.Start(c.launch); err != nil {
			return err
		}
	}
	return nil
}

// check requires that the chain has run once since its reset.
func (c *chain) check(b *testing.B) {
	counted := make([]uint32, 1)
	require.NoError(b, c.counter.Download(counted))
	require.EqualValues(b, c.launches, counted[0])
}
