package gpu_test

import (
	"fmt"
	"log"

	"github.com/warptest/warptest/gpu"
)

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func Example() {
	device, err := gpu.Open("")
	check(err)
	defer device.Close()

	module, err := device.Load("testdata/basics.cu")
	check(err)
	addTo, err := module.Kernel("addTo")
	check(err)

	values := []int32{1, 2, 3}
	data, err := gpu.AllocFrom(device, values)
	check(err)
	defer data.Free()

	check(addTo.Run(gpu.Cover(len(values), 256), data, 10, len(values)))
	check(data.Download(values))
	fmt.Println(values)
	// Output: [11 12 13]
}

func ExampleStream_Capture() {
	device, err := gpu.Open("")
	check(err)
	defer device.Close()
	module, err := device.Load("testdata/basics.cu")
	check(err)
	addTo, err := module.Kernel("addTo")
	check(err)
	data, err := gpu.AllocPinned[int32](device, 1)
	check(err)
	defer data.Free()
	stream, err := device.NewStream()
	check(err)

	graph, err := stream.Capture(func() error { return stream.Launch(addTo, gpu.Cover(1, 1), data, 10, 1) })
	check(err)
	data.Host()[0] = 1
	check(stream.Replay(graph))
	check(stream.Replay(graph))
	check(stream.Sync())
	fmt.Println(data.Host())
	// Output: [21]
}
