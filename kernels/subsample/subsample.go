// Package subsample steps an image decoder's line counters: a kernel that updates arrays in place.
package subsample

import (
	"embed"
	"fmt"

	"github.com/warptest/warptest/gpu"
	"github.com/warptest/warptest/kernels/internal/catalog"
)

//go:embed *.cu
var sources embed.FS

// A Stepper has the loaded deal_data, whose Kernel takes (ratio_counter, vert_subsampling, remaining_lines, n).
type Stepper struct {
	Kernel *gpu.Kernel
}

// Load loads the kernel.
func Load(d *gpu.Device) (*Stepper, error) {
	k, err := catalog.Load(d, sources, "subsample.cu", "deal_data")
	if err != nil {
		return nil, err
	}
	return &Stepper{k}, nil
}

// Config is the launch shape for n elements.
func (s *Stepper) Config(n int) gpu.Config { return gpu.Cover(n, 256) }

// Step does on the device what [Reference] does.
func (s *Stepper) Step(ratioCounter, vertSubsampling, remainingLines []int32) error {
	n := len(ratioCounter)
	if len(vertSubsampling) != n || len(remainingLines) != n {
		return fmt.Errorf("the arrays have %d, %d and %d elements; give three of one length", n, len(vertSubsampling), len(remainingLines))
	}
	job := catalog.NewJob(s.Kernel)
	return job.Run(s.Config(n), catalog.InOut(job, ratioCounter), catalog.In(job, vertSubsampling), catalog.InOut(job, remainingLines), n)
}

// Reference adds vertSubsampling to each negative counter, and takes one from its remaining lines.
func Reference(ratioCounter, vertSubsampling, remainingLines []int32) {
	for i, counter := range ratioCounter {
		if counter < 0 {
			ratioCounter[i] += vertSubsampling[i]
			remainingLines[i]--
		}
	}
}
