package benchmarks

import (
	"fmt"
	"testing"

	"github.com/warptest/warptest/gpu/gputest"
)

// sized picks between the full cases and those for the simulator.
func sized[T any](b *testing.B, full, small T) T {
	if gputest.FullSize(b) {
		return full
	}
	return small
}

// needsClock skips a comparison that is about time alone.
func needsClock(b *testing.B) {
	if !gputest.Device(b).Properties().HasClock {
		b.Skip("this comparison needs a GPU")
	}
}

func variantName[V ~string](variant V) string { return "variant=" + string(variant) }

type shape struct {
	rows, columns int
}

func (s shape) String() string { return fmt.Sprintf("%dx%d", s.rows, s.columns) }

func (s shape) elements() int { return s.rows * s.columns }

func referenceShape(b *testing.B) shape { return sized(b, shape{4096, 4096}, shape{512, 512}) }
