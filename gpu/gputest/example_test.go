package gputest_test

import (
	"fmt"
	"testing"

	"github.com/warptest/warptest/gpu"
	"github.com/warptest/warptest/gpu/gputest"
	"github.com/warptest/warptest/internal/harness/trial"
)

func ExampleLaunch() {
	trial.Example(func(t testing.TB) {
		// __global__ void copy(const float* in, float* out, int first, int n)
		k := gputest.Kernel(t, "testdata/kernels.cu", "copy")
		in, out := []float32{1, 2, 3}, make([]float32, 3)
		gputest.Launch(t, k, gpu.Cover(3, 256), in, gputest.Out(out), 0, 3)
		fmt.Println(out, gputest.Close(t, in, out))
	})
	// Output: [1 2 3] true
}

func ExampleLauncher() {
	trial.Example(func(t testing.TB) {
		scale, got := gputest.Launcher(t, "testdata/launchers.cu", "launch_scale"), make([]float32, 2)
		gputest.Launch(t, scale, gpu.Config{}, []float32{1, 2}, gputest.Out(got), 2.5, 2, gpu.ThisStream)
		fmt.Println(got)
	})
	// Output: [2.5 5]
}

func ExampleFindings() {
	trial.Example(func(t testing.TB) {
		gputest.UseSimulator(t)
		k := gputest.Kernel(t, "testdata/kernels.cu", "lastWriter")
		for _, finding := range gputest.Findings(t, k, gpu.Cover(64, 64), gputest.Out([]int32{0})) {
			fmt.Println(finding.File, finding.Line, finding.Class)
		}
	})
	// Output: testdata/kernels.cu 33 race
}

func ExampleCountTraffic() {
	trial.Example(func(t testing.TB) {
		gputest.UseSimulator(t)
		k := gputest.Kernel(t, "testdata/kernels.cu", "strided")
		traffic := gputest.CountTraffic(t, k, gpu.Cover(32, 32), make([]float32, 256), gputest.Out(make([]float32, 32)))
		fmt.Println(traffic.LoadSectors, "sectors to load what", traffic.StoreSectors, "store")
	})
	// Output: 32 sectors to load what 4 store
}

// The line that names the device comes once, and would otherwise be in some example's output.
func TestMain(m *testing.M) {
	trial.Example(func(t testing.TB) { gputest.Device(t) })
	m.Run()
}
