// Package matrix adds two row-major float32 matrices, with three layouts of threads.
package matrix

import (
	"embed"
	"fmt"

	"github.com/warptest/warptest/gpu"
	"github.com/warptest/warptest/kernels/internal/catalog"
)

//go:embed *.cu
var sources embed.FS

// A Variant is a layout of threads.
type Variant string

// The variants.
const (
	// Grid2DBlock2D has a thread for each element, in two-dimensional blocks.
	Grid2DBlock2D Variant = "grid2d-block2d"
	// Grid1DBlock1D has a thread for each column.
	Grid1DBlock1D Variant = "grid1d-block1d"
	// Grid2DBlock1D has a thread for each element, and each block in one row.
	Grid2DBlock1D Variant = "grid2d-block1d"
)

// Variants lists them all.
var Variants = []Variant{Grid2DBlock2D, Grid1DBlock1D, Grid2DBlock1D}

var kernels = map[Variant]string{Grid2DBlock2D: "sumMatrix2D", Grid1DBlock1D: "sumMatrix1D", Grid2DBlock1D: "sumMatrixMixed"}

// An Adder is a loaded variant. Its Kernel takes (a, b, c, nx, ny).
type Adder struct {
	Kernel *gpu.Kernel
	// Block is 32×8 unless changed. The one-dimensional layouts put its threads in a line.
	Block   gpu.Dim3
	variant Variant
}

// Load loads a variant.
func Load(d *gpu.Device, variant Variant) (*Adder, error) {
	if kernels[variant] == "" {
		return nil, catalog.UnknownVariant(variant, Variants)
	}
	k, err := catalog.Load(d, sources, "add.cu", kernels[variant])
	if err != nil {
		return nil, err
	}
	return &Adder{k, gpu.Dim3{X: 32, Y: 8}, variant}, nil
}

// Config is the launch shape for ny rows of nx columns.
func (m *Adder) Config(nx, ny int) gpu.Config {
	width, height := m.Block.X, max(m.Block.Y, 1)
	if m.variant != Grid2DBlock2D {
		width, height = width*height, 1
	}
	if m.variant == Grid1DBlock1D {
		return gpu.Cover(nx, width)
	}
	return gpu.Config{Grid: catalog.Grid2D(catalog.Blocks(nx, width), catalog.Blocks(ny, height)), Block: gpu.Dim3{X: width, Y: height}}
}

// Add returns a + b, for ny rows of nx columns.
func (m *Adder) Add(a, b []float32, nx, ny int) ([]float32, error) {
	if nx < 0 || ny < 0 || len(a) != nx*ny || len(b) != nx*ny {
		return nil, fmt.Errorf("arrays of %d and %d elements are not both %d rows of %d; check the shape", len(a), len(b), ny, nx)
	}
	sum, job := make([]float32, len(a)), catalog.NewJob(m.Kernel)
	return sum, job.Run(m.Config(nx, ny), catalog.In(job, a), catalog.In(job, b), catalog.Out(job, sum), nx, ny)
}

// Reference returns a + b, computed on the host.
func Reference(a, b []float32, nx, ny int) []float32 {
	sum := make([]float32, nx*ny)
	for iy := range ny {
		for ix := range nx {
			sum[iy*nx+ix] = a[iy*nx+ix] + b[iy*nx+ix]
		}
	}
	return sum
}
