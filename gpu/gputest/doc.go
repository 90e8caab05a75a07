// Package gputest tests CUDA kernels with `go test`, on a GPU or on the simulator.
//
//	func TestScale(t *testing.T) {
//		scale := gputest.Kernel(t, "scale.cu", "scale")
//		x, got := gputest.Random[float32](t, 1000), make([]float32, 1000)
//		gputest.Launch(t, scale, gpu.Cover(1000, 256), x, gputest.Out(got), 2.5, 1000)
//		gputest.Close(t, scaleOnHost(x, 2.5), got)
//	}
//
// $WARPTEST_DEVICE picks the device, as [gpu.Open] describes. Everything here
// is safe under t.Parallel, and works with a *testing.B too.
package gputest
