//go:build cgo

package cuda

import (
	"runtime"
	"unsafe"

	"github.com/warptest/warptest/internal/backend"
)

const (
	hostAllocPortable = 1
	attachGlobal      = 1
)

func (d *device) Alloc(kind backend.MemoryKind, size, margin int) (backend.Allocation, error) {
	// Even an empty buffer has an address of its own.
	whole := uintptr(max(size+2*margin, 1))
	var address uintptr
	var host unsafe.Pointer
	var result status
	if kind != backend.DeviceMemory {
		d.hostAllocations.Add(1)
	}
	switch kind {
	case backend.DeviceMemory:
		result = d.call(cuMemAlloc, uintptr(unsafe.Pointer(&address)), whole)
	case backend.PinnedMemory:
		result = d.call(cuMemHostAlloc, uintptr(unsafe.Pointer(&host)), whole, hostAllocPortable)
	case backend.ManagedMemory:
		result = d.call(cuMemAllocManaged, uintptr(unsafe.Pointer(&host)), whole, attachGlobal)
	}
	if result != success {
		if kind != backend.DeviceMemory {
			d.hostAllocations.Add(-1)
		}
		return backend.Allocation{}, d.allocError(result, kind, size)
	}
	if host != nil {
		address, host = uintptr(host), unsafe.Add(host, margin)
	}
	return backend.Allocation{Kind: kind, Ptr: backend.Ptr(address) + backend.Ptr(margin), Host: host, Size: size, Margin: margin}, nil
}

func (d *device) allocError(result status, kind backend.MemoryKind, size int) error {
	var free, total int64
	if result == outOfMemory && kind == backend.DeviceMemory &&
		d.call(cuMemGetInfo, uintptr(unsafe.Pointer(&free)), uintptr(unsafe.Pointer(&total))) == success {
		return backend.OutOfMemory(kind, size, free, total)
	}
	err := result.asError(backend.AllocOp(kind, size))
	if !err.Fatal {
		err.Fix = "use a smaller size or free buffers sooner"
	}
	return err
}

func (d *device) Free(a backend.Allocation) error {
	if a.Kind != backend.DeviceMemory {
		defer d.hostAllocations.Add(-1)
	}
	free := cuMemFree
	if a.Kind == backend.PinnedMemory {
		free = cuMemFreeHost
	}
	return d.call(free, uintptr(a.Ptr)-uintptr(a.Margin)).check("free a buffer")
}

func (d *device) Write(dst backend.Ptr, src []byte) error {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	return d.copyNow(uintptr(dst), pin(&pinner, src), len(src)).check("copy to the device")
}

func (d *device) Read(dst []byte, src backend.Ptr) error {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	return d.copyNow(pin(&pinner, dst), uintptr(src), len(dst)).check("copy from the device")
}

// pin keeps data in place across the two calls of a copy.
func pin(pinner *runtime.Pinner, data []byte) uintptr {
	first := unsafe.SliceData(data)
	pinner.Pin(first)
	return uintptr(unsafe.Pointer(first))
}

func (d *device) copyNow(dst, src uintptr, size int) status {
	if result := d.call(cuMemcpyAsync, dst, src, uintptr(size), d.copies); result != success {
		return result
	}
	return d.call(cuStreamSynchronize, d.copies)
}

// MarkUnwritten does nothing: a GPU does not track what has been written.
func (d *device) MarkUnwritten(backend.Ptr, int) {}

// ReleasePersistingL2 does nothing before sm_80, which has no persisting lines, nor on a MIG instance.
func (d *device) ReleasePersistingL2() error {
	if !d.hasPersistingL2 {
		return nil
	}
	return d.call(cuCtxResetPersistingL2Cache).check("release the persisting lines of L2")
}
