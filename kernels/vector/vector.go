// Package vector adds two float32 arrays, element by element.
package vector

import (
	"embed"
	"fmt"

	"github.com/warptest/warptest/gpu"
	"github.com/warptest/warptest/kernels/internal/catalog"
)

//go:embed *.cu
var sources embed.FS

// A Variant is one way to add.
type Variant string

// The variants.
const (
	// Guarded is vectorAdd: a thread for each element, in blocks of 256.
	Guarded Variant = "guarded"
	// SumArrays is sumArraysGPU: the same in blocks of 1024.
	SumArrays Variant = "sumArrays"
	// Fast moves 16 bytes a thread.
	Fast Variant = "fast"
)

// Variants lists them all.
var Variants = []Variant{Guarded, SumArrays, Fast}

type plan struct {
	kernel           string
	block, perThread int
}

var plans = map[Variant]plan{
	Guarded:   {"vectorAdd", 256, 1},
	SumArrays: {"sumArraysGPU", 1024, 1},
	Fast:      {"vectorAddFast", 256, 4},
}

// An Adder is a loaded variant. Its Kernel takes (a, b, c, n).
type Adder struct {
	Kernel *gpu.Kernel
	plan   plan
}

// Load loads a variant.
func Load(d *gpu.Device, variant Variant) (*Adder, error) {
	p, known := plans[variant]
	if !known {
		return nil, catalog.UnknownVariant(variant, Variants)
	}
	k, err := catalog.Load(d, sources, "add.cu", p.kernel)
	if err != nil {
		return nil, err
	}
	return &Adder{k, p}, nil
}

// Config is the launch shape for n elements.
func (v *Adder) Config(n int) gpu.Config {
	return gpu.Cover(catalog.Blocks(n, v.plan.perThread), v.plan.block)
}

// Add returns a + b.
func (v *Adder) Add(a, b []float32) ([]float32, error) {
	if len(a) != len(b) {
		return nil, fmt.Errorf("cannot add arrays of %d and %d elements; give two of one length", len(a), len(b))
	}
	sum, job := make([]float32, len(a)), catalog.NewJob(v.Kernel)
	return sum, job.Run(v.Config(len(a)), catalog.In(job, a), catalog.In(job, b), catalog.Out(job, sum), len(a))
}

// Reference stores a + b in sum, on the host.
func Reference(sum, a, b []float32) []float32 {
	for i := range sum {
		sum[i] = a[i] + b[i]
	}
	return sum
}
