package gpu_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warptest/warptest/gpu"
)

var allocators = map[string]func(*gpu.Device, int) (*gpu.Buffer[int32], error){
	"device": gpu.Alloc[int32], "pinned": gpu.AllocPinned[int32], "managed": gpu.AllocManaged[int32],
}

func TestCopiesBetweenAllKinds(t *testing.T) {
	onEachBackEnd(t, func(t *testing.T, d *gpu.Device) {
		s := must(d.NewStream())(t)
		for from, allocFrom := range allocators {
			for to, allocTo := range allocators {
				src, dst := kept(allocFrom(d, 4))(t), kept(allocTo(d, 5))(t)
				require.NoError(t, src.Upload([]int32{1, 2, 3, 4}))
				require.NoError(t, s.Fill(dst, 0xff))
				require.NoError(t, s.Copy(dst.Slice(1, 4), src.Slice(1, 4)))
				require.NoError(t, s.Sync())
				assert.Equal(t, []int32{-1, 2, 3, 4, -1}, contents(t, dst), "%s to %s", from, to)
			}
		}
	})
}

func TestKernelsUseEveryKind(t *testing.T) {
	onEachBackEnd(t, func(t *testing.T, d *gpu.Device) {
		addTo := kernel(t, d, "basics.cu", "addTo")
		for kind, alloc := range allocators {
			b := kept(alloc(d, 3))(t)
			require.NoError(t, b.Upload([]int32{1, 2, 3}))
			require.NoError(t, addTo.Run(gpu.Cover(2, 32), b.Slice(1, 3), 10, 2))
			assert.Equal(t, []int32{1, 12, 13}, contents(t, b), kind)
			if kind == "device" {
				assert.Nil(t, b.Host())
			} else {
				assert.Equal(t, []int32{12, 13}, b.Slice(1, 3).Host(), kind)
			}
		}
	})
}

func TestEmptyBuffers(t *testing.T) {
	onEachBackEnd(t, func(t *testing.T, d *gpu.Device) {
		s := must(d.NewStream())(t)
		for kind, alloc := range allocators {
			b := kept(alloc(d, 0))(t)
			require.NoError(t, b.Upload(nil), kind)
			require.NoError(t, s.Fill(b, 0), kind)
			require.NoError(t, s.Copy(b, b), kind)
			assert.Empty(t, contents(t, b))
		}
	})
}

func TestPrefetch(t *testing.T) {
	onEachBackEnd(t, func(t *testing.T, d *gpu.Device) {
		if !d.Properties().ConcurrentManagedAccess {
			t.Skip("prefetching needs concurrent managed access, which this device lacks")
		}
		s, managed := must(d.NewStream())(t), kept(gpu.AllocManaged[int32](d, 1000))(t)
		clear(managed.Host())
		managed.Host()[999] = 1
		require.NoError(t, s.PrefetchToDevice(managed))
		require.NoError(t, s.Launch(kernel(t, d, "basics.cu", "addTo"), gpu.Cover(1000, 256), managed, 2, 1000))
		require.NoError(t, s.PrefetchToHost(managed))
		require.NoError(t, s.Sync())
		assert.Equal(t, []int32{2, 3}, managed.Host()[998:])

		assert.ErrorContains(t, s.PrefetchToDevice(kept(gpu.Alloc[byte](d, 1))(t)), "cannot prefetch device memory")
	})
}

func TestPointersInMemory(t *testing.T) {
	onEachBackEnd(t, func(t *testing.T, d *gpu.Device) {
		target := kept(gpu.AllocFrom(d, []int32{0, 0}))(t)
		table := kept(gpu.AllocFrom(d, []gpu.Ptr{target.Slice(1, 2).Ptr()}))(t)
		require.NoError(t, kernel(t, d, "basics.cu", "follow").Run(oneThread, table))
		assert.Equal(t, []int32{0, 7}, contents(t, target))
	})
}

func TestOutOfMemory(t *testing.T) {
	onEachBackEnd(t, func(t *testing.T, d *gpu.Device) {
		_, err := gpu.Alloc[byte](d, 1<<42)
		var failure *gpu.Error
		require.ErrorAs(t, err, &failure)
		assert.Equal(t, "allocate 4398046511104 bytes of device memory", failure.Op)
		assert.Equal(t, "CUDA_ERROR_OUT_OF_MEMORY", failure.Name)
		assert.Equal(t, "out of memory", failure.Text)
		assert.Regexp(t, `\d+ MiB of \d+ MiB are free: use a smaller size`, failure.Fix)
		kept(gpu.Alloc[byte](d, 1))(t)
	})
}

func TestFreedBuffer(t *testing.T) {
	onEachBackEnd(t, func(t *testing.T, d *gpu.Device) {
		s, addTo := must(d.NewStream())(t), kernel(t, d, "basics.cu", "addTo")
		b, other := must(gpu.AllocPinned[int32](d, 2))(t), kept(gpu.Alloc[int32](d, 2))(t)
		part := b.Slice(0, 1)
		bound := must(addTo.Bind(oneThread, b, 1, 1))(t)
		graph := must(s.Capture(func() error { return s.Start(bound) }))(t)
		require.NoError(t, b.Free())
		require.NoError(t, b.Free(), "freeing twice")

		for use, err := range map[string]error{
			"upload": b.Upload(make([]int32, 2)), "slice": part.Download(make([]int32, 1)), "copy": s.Copy(other, b),
			"fill": s.Fill(b, 0), "launch": addTo.Run(oneThread, b, 1, 1), "bound launch": s.Start(bound), "graph": s.Replay(graph),
		} {
			assert.Regexp(t, `memory_test.go:\d+: use-after-free: a pinned buffer of 2 int32 is used after Free\n +fix: `, err, use)
		}
		assert.Nil(t, b.Host())
	})
}

func TestMisusedMemory(t *testing.T) {
	onEachBackEnd(t, func(t *testing.T, d *gpu.Device) {
		s, b := must(d.NewStream())(t), kept(gpu.Alloc[int32](d, 4))(t)
		second := func(_ any, err error) error { return err }
		var unallocated *gpu.Buffer[int32]
		for want, err := range map[string]error{
			"the slice has 3 elements and the buffer 4":        b.Upload(make([]int32, 3)),
			"cannot copy 4 int32 to 16 uint8":                  s.Copy(b.Bytes(), b),
			"cannot copy between overlapping ranges":           s.Copy(b.Slice(0, 2), b.Slice(1, 3)),
			"the buffer is nil":                                s.Copy(b, unallocated),
			"cannot free a slice of a buffer":                  b.Slice(0, 1).Free(),
			"cannot make a buffer of -1 int32":                 second(gpu.Alloc[int32](d, -1)),
			"cannot make a buffer of 9223372036854775807":      second(gpu.Alloc[int32](d, math.MaxInt)),
			"a device cannot follow a string into Go's memory": second(gpu.Alloc[struct{ Name string }](d, 1)),
		} {
			require.ErrorContains(t, err, want)
		}
		assert.PanicsWithValue(t, "gpu: slice bounds [2:5] are out of range for a buffer of 4", func() { b.Slice(2, 5) })
	})
}
