// Package flawed has tests that a GPU mostly passes, for warptest sanitize to find fault with.
package flawed

import (
	"testing"

	"github.com/warptest/warptest/gpu"
	"github.com/warptest/warptest/gpu/gputest"
)

func launch(t *testing.T, name string, output func([]float32) gputest.Arg) {
	const n = 64
	gputest.Launch(t, gputest.Kernel(t, "flawed.cu", name), gpu.Cover(n, n), gputest.Random[float32](t, n), output(make([]float32, n)))
}

func TestBefore(t *testing.T) { launch(t, "copy", gputest.Out) }

func TestFlaws(t *testing.T) {
	t.Run("overrun", func(t *testing.T) { launch(t, "unguarded", gputest.PartOut) })
	t.Run("race", func(t *testing.T) { launch(t, "reverse", gputest.Out) })
	t.Run("unwritten", func(t *testing.T) { launch(t, "accumulate", gputest.Out) })
	t.Run("misaligned", func(t *testing.T) { launch(t, "skewed", gputest.PartOut) })
	t.Run("mask", func(t *testing.T) { launch(t, "halfMask", gputest.Out) })
}

func TestAfter(t *testing.T) { launch(t, "copy", gputest.Out) }
