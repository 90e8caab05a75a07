package reduce

import (
	"github.com/warptest/warptest/gpu"
	"github.com/warptest/warptest/kernels/internal/catalog"
)

// Fast is the tuned sum of T into a Total, in one launch that leaves its input alone.
//
// Its Kernel takes (data, n, total, partials, finished). partials is working
// space, a Total for each block; finished is one uint32 that is 0 before and after.
type Fast[T int32 | float32, Total int64 | float32] struct {
	Kernel *gpu.Kernel
}

// LoadFast loads the sum of int32 values into an int64.
func LoadFast(d *gpu.Device) (*Fast[int32, int64], error) {
	return loadFast[int32, int64](d, "reduceFast<int, long long>")
}

// LoadFastFloat loads the sum of float32 values. On one device, the same input gives the same bits every time.
func LoadFastFloat(d *gpu.Device) (*Fast[float32, float32], error) {
	return loadFast[float32, float32](d, "reduceFast<float, float>")
}

func loadFast[T int32 | float32, Total int64 | float32](d *gpu.Device, name string) (*Fast[T, Total], error) {
	k, err := catalog.Load(d, sources, "fast.cu", name)
	if err != nil {
		return nil, err
	}
	return &Fast[T, Total]{k}, nil
}

// Config is the launch shape for n elements: no more blocks than the device holds at once.
func (f *Fast[T, Total]) Config(n int) gpu.Config {
	const block, perThread, blocksPerMultiprocessor = 512, 16, 4
	config := gpu.Cover(catalog.Blocks(n, perThread), block)
	config.Grid.X = min(config.Grid.X, blocksPerMultiprocessor*f.Kernel.Device().Properties().Multiprocessors)
	return config
}

// Sum returns the sum of values.
func (f *Fast[T, Total]) Sum(values []T) (Total, error) {
	config, job := f.Config(len(values)), catalog.NewJob(f.Kernel)
	total := make([]Total, 1)
	err := job.Run(config, catalog.In(job, values), len(values),
		catalog.Out(job, total), catalog.Scratch[Total](job, config.Grid.X), catalog.In(job, []uint32{0}))
	return total[0], err
}

// ReferenceFloat returns the sum of values, computed on the host in float64 and rounded once.
func ReferenceFloat(values []float32) float32 {
	var sum float64
	for _, value := range values {
		sum += float64(value)
	}
	return float32(sum)
}
