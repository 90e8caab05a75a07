// Package transpose transposes a row-major float32 matrix.
package transpose

import (
	"embed"
	"fmt"

	"github.com/warptest/warptest/gpu"
	"github.com/warptest/warptest/kernels/internal/catalog"
)

//go:embed *.cu
var sources embed.FS

// A Variant is one way to transpose.
type Variant string

// The variants.
const (
	// Naive is transposeParallelPerElement, whose reads are strided.
	Naive Variant = "naive"
	// Tiled is transposeParallelPerElementTiled, which goes through shared memory.
	Tiled Variant = "tiled"
	// Padded pads the tile against bank conflicts.
	Padded Variant = "padded"
	// Fast moves eight elements a thread through a large padded tile.
	Fast Variant = "fast"
)

// Variants lists them all.
var Variants = []Variant{Naive, Tiled, Padded, Fast}

// A Transposer is a loaded variant. Its Kernel takes (in, out, rows, columns).
type Transposer struct {
	Kernel *gpu.Kernel
	tile   int
	block  gpu.Dim3
}

// Load loads a variant. All but Fast get blocks of 16×16.
func Load(d *gpu.Device, variant Variant) (*Transposer, error) {
	if variant == Fast {
		return load(d, "fast.cu", "transposeFast", 64, gpu.Dim3{X: 512})
	}
	return LoadWithTile(d, variant, 16)
}

// LoadWithTile loads Naive, Tiled or Padded with blocks of tile×tile threads.
func LoadWithTile(d *gpu.Device, variant Variant, tile int) (*Transposer, error) {
	if limit := d.Properties().MaxThreadsPerBlock; tile < 1 || tile > limit/tile {
		return nil, fmt.Errorf("a tile of %d needs %d threads and a block has from 1 to %d; use a tile from 1 to 32", tile, tile*tile, limit)
	}
	name, known := map[Variant]string{
		Naive:  "transposeParallelPerElement",
		Tiled:  fmt.Sprintf("transposeParallelPerElementTiled<%d>", tile),
		Padded: fmt.Sprintf("transposePadded<%d>", tile),
	}[variant]
	if !known {
		return nil, catalog.UnknownVariant(variant, []Variant{Naive, Tiled, Padded})
	}
	return load(d, "ladder.cu", name, tile, gpu.Dim3{X: tile, Y: tile})
}

func load(d *gpu.Device, file, name string, tile int, block gpu.Dim3) (*Transposer, error) {
	k, err := catalog.Load(d, sources, file, name)
	if err != nil {
		return nil, err
	}
	return &Transposer{k, tile, block}, nil
}

// Config is the launch shape for an input of rows × columns.
func (t *Transposer) Config(rows, columns int) gpu.Config {
	return gpu.Config{Grid: catalog.Grid2D(catalog.Blocks(rows, t.tile), catalog.Blocks(columns, t.tile)), Block: t.block}
}

// Transpose returns the transpose of a matrix of rows × columns.
func (t *Transposer) Transpose(in []float32, rows, columns int) ([]float32, error) {
	if rows < 0 || columns < 0 || len(in) != rows*columns {
		return nil, fmt.Errorf("%d elements are not %d rows of %d; check the shape", len(in), rows, columns)
	}
	out, job := make([]float32, len(in)), catalog.NewJob(t.Kernel)
	return out, job.Run(t.Config(rows, columns), catalog.In(job, in), catalog.Out(job, out), rows, columns)
}

// Reference returns the transpose, computed on the host.
func Reference(in []float32, rows, columns int) []float32 {
	// In bands, or a large matrix would miss the cache at every element.
	const band = 64
	out := make([]float32, len(in))
	for top := 0; top < rows; top += band {
		for column := range columns {
			for row := top; row < min(top+band, rows); row++ {
				out[column*rows+row] = in[row*columns+column]
			}
		}
	}
	return out
}
