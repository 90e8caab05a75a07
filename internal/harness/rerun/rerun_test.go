package rerun

import (
	"cmp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warptest/warptest/gpu"
)

// A filler is work that fills the first so many bytes of its output with a value.
type filler struct {
	Plan
	value byte
	bytes int
}

func newFiller(t *testing.T) *filler {
	const size = 1 << 20
	d, err := gpu.Open("sim")
	require.NoError(t, err)
	s, streamErr := d.NewStream()
	out, outErr := gpu.Alloc[byte](d, size)
	require.NoError(t, cmp.Or(streamErr, outErr))
	t.Cleanup(func() { require.NoError(t, cmp.Or(out.Free(), d.Close())) })
	f := &filler{value: 1, bytes: size}
	f.Plan = Plan{
		Device: d, Stream: s, Outputs: []gpu.Memory{out}, Digest: DigestOnHost,
		Work: func(s *gpu.Stream) error { return s.Fill(out.Slice(0, f.bytes), f.value) },
	}
	return f
}

func (f *filler) start(t *testing.T) *Guard {
	g, err := Start(f.Plan)
	t.Cleanup(func() { require.NoError(t, g.Close()) })
	require.NoError(t, err)
	return g
}

// checkedRun makes a run whose number is always checked.
func checkedRun(t *testing.T, g *Guard) error {
	require.NoError(t, cmp.Or(g.Reset(), g.runOnce()))
	return g.SpotCheck(1)
}

func TestPastTheBudgetOnlyPoisonAndTheLastRunAreCompared(t *testing.T) {
	f := newFiller(t)
	g := f.start(t)
	g.budget = comparisonBudget{start: time.Now(), spent: 24 * time.Hour}

	f.value++
	require.NoError(t, checkedRun(t, g))
	require.ErrorContains(t, g.Finish(), "the last timed run gave a different output")

	f.value, f.bytes = f.value-1, f.bytes-4
	assert.ErrorContains(t, checkedRun(t, g), "a timed run gave a different output")
}

func TestAWrongOutputIsWrongEveryTime(t *testing.T) {
	f := newFiller(t)
	g := f.start(t)
	require.NoError(t, checkedRun(t, g))
	f.value++
	require.Error(t, checkedRun(t, g))
	assert.Error(t, g.Finish())
}

func TestAFullDeviceCostsOnlyAWarning(t *testing.T) {
	f := newFiller(t)
	ballast, err := gpu.Alloc[byte](f.Device, int(f.Device.Properties().MemoryBytes)-3*f.bytes/2)
	require.NoError(t, err)
	defer ballast.Free()
	g := f.start(t)
	require.Len(t, g.Warnings, 1)
	assert.Contains(t, g.Warnings[0], "no room for a second copy of the data, so buffer 1 of gpubench.Outputs is poisoned but not compared")
	assert.NoError(t, cmp.Or(checkedRun(t, g), g.Finish()))
}
