package gpubench_test

import (
	"fmt"
	"testing"

	"github.com/warptest/warptest/gpu"
	"github.com/warptest/warptest/gpu/gpubench"
	"github.com/warptest/warptest/gpu/gputest"
)

func ExampleLaunch() {
	result := testing.Benchmark(func(b *testing.B) {
		const n = 1 << 20
		twice := gputest.Kernel(b, "testdata/twice.cu", "twice")
		gpubench.Launch(b, twice, gpu.Cover(n, 256), gputest.InOut(make([]int32, n)), n, gpubench.WarmCache())
	})
	fmt.Println(result)
}

func ExampleRun() {
	result := testing.Benchmark(func(b *testing.B) {
		device := gputest.Device(b)
		buffer, err := gpu.Alloc[byte](device, 1<<26)
		if err != nil {
			b.Fatal(err)
		}
		defer buffer.Free()
		gpubench.Run(b, device, func(s *gpu.Stream) error { return s.Fill(buffer, 0) }, gpubench.Bytes(buffer.Len()))
	})
	fmt.Println(result)
}
