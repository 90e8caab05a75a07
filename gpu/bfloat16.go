package gpu

import (
	"math"

	"github.com/warptest/warptest/internal/layout"
)

// BFloat16 is CUDA's __nv_bfloat16: the top half of a float32.
type BFloat16 uint16

// ToBFloat16 rounds to the nearest BFloat16, ties to even.
func ToBFloat16(f float32) BFloat16 { return BFloat16(layout.BFloat16Bits(f)) }

// Float32 returns the same value as a float32.
func (b BFloat16) Float32() float32 { return math.Float32frombits(uint32(b) << 16) }
