//go:build cgo

package cuda

import (
	"cmp"
	"fmt"
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/warptest/warptest/internal/backend"
)

// A device is one card. Its context is created on first use, so that listing the cards creates none.
type device struct {
	handle     int32
	properties backend.Properties
	// residentThreads is the most that a multiprocessor holds.
	residentThreads int
	computeMode     int
	hasPersistingL2 bool
	// starting guards the fields below until Start has succeeded.
	starting sync.Mutex
	context
	// copies is the stream of Write and Read.
	copies uintptr
	// hostAllocations counts the pinned and managed allocations that have not been freed.
	hostAllocations atomic.Int64
}

// Devices lists the cards, at least one. Its error is a *NoGPUError.
func Devices() ([]backend.Device, error) { return devices() }

var devices = sync.OnceValues(func() ([]backend.Device, error) {
	if err := loadDriver(); err != nil {
		return nil, err
	}
	var count int32
	result := noContext.call(cuInit, 0)
	if result == success {
		result = noContext.call(cuDeviceGetCount, uintptr(unsafe.Pointer(&count)))
	}
	if result == success && count == 0 {
		result = noDevice
	}
	var all []backend.Device
	for i := 0; result == success && i < int(count); i++ {
		d := &device{}
		result = d.describe(i)
		all = append(all, d)
	}
	if result != success {
		err := result.asError("start the NVIDIA driver")
		fix := cmp.Or(err.Fix, "check that nvidia-smi works")
		err.Fix = ""
		return nil, &NoGPUError{err.Error(), fix}
	}
	return all, nil
})

// CUdevice_attribute values.
const (
	attrMaxThreadsPerBlock = 1
	attrMaxBlockX          = 2
	attrMaxGridX           = 5
	attrWarpSize           = 10
	attrKilohertz          = 13
	attrMultiprocessors    = 16
	attrHasWatchdog        = 17
	attrComputeMode        = 20
	attrMemoryKilohertz    = 36
	attrMemoryBusBits      = 37
	attrL2Bytes            = 38
	attrResidentThreads    = 39
	attrMajor              = 75
	attrMinor              = 76
	attrConcurrentManaged  = 89
	attrMaxSharedOptIn     = 97
	attrMaxPersistingL2    = 108
)

// CUcomputemode values.
const (
	prohibitedMode = 2
	exclusiveMode  = 3
)

// describe fills in the properties and returns the first failure.
func (d *device) describe(ordinal int) (first status) {
	note := func(result status) { first = cmp.Or(first, result) }
	note(noContext.call(cuDeviceGet, uintptr(unsafe.Pointer(&d.handle)), uintptr(ordinal)))
	attribute := func(id int) int {
		var value int32
		note(noContext.call(cuDeviceGetAttribute, uintptr(unsafe.Pointer(&value)), uintptr(id), uintptr(d.handle)))
		return int(value)
	}
	var name [256]byte
	var id [16]byte
	var memory int64
	note(noContext.call(cuDeviceGetUUID, uintptr(unsafe.Pointer(&id)), uintptr(d.handle)))
	note(noContext.call(cuDeviceGetName, uintptr(unsafe.Pointer(&name)), uintptr(len(name)), uintptr(d.handle)))
	note(noContext.call(cuDeviceTotalMem, uintptr(unsafe.Pointer(&memory)), uintptr(d.handle)))

	const transfersPerCycle = 2
	d.properties = backend.Properties{
		Spec:               fmt.Sprint("gpu:", ordinal),
		Name:               unix.ByteSliceToString(name[:]),
		UUID:               fmt.Sprintf("GPU-%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:]),
		Major:              attribute(attrMajor),
		Minor:              attribute(attrMinor),
		Multiprocessors:    attribute(attrMultiprocessors),
		MemoryBytes:        memory,
		L2Bytes:            attribute(attrL2Bytes),
		PeakBytesPerSecond: transfersPerCycle * 1e3 * float64(attribute(attrMemoryKilohertz)) * float64(attribute(attrMemoryBusBits)) / 8,
		WarpSize:           attribute(attrWarpSize),
		MaxThreadsPerBlock: attribute(attrMaxThreadsPerBlock),
		MaxSharedBytes:     attribute(attrMaxSharedOptIn),
		HasClock:           true,
		HasNativeSpeed:     true,
		HasWatchdog:        attribute(attrHasWatchdog) != 0,

		ConcurrentManagedAccess: attribute(attrConcurrentManaged) != 0,
	}
	d.computeMode, d.hasPersistingL2 = attribute(attrComputeMode), attribute(attrMaxPersistingL2) > 0
	p := &d.properties
	p.Hertz, d.residentThreads = 1e3*float64(attribute(attrKilohertz)), attribute(attrResidentThreads)
	const flopsPerMultiplyAdd = 2
	p.PeakFLOPs = flopsPerMultiplyAdd * p.Hertz * float64(p.Multiprocessors*float32Lanes(p.Major, p.Minor))
	for axis := range 3 {
		d.properties.MaxBlock[axis] = attribute(attrMaxBlockX + axis)
		d.properties.MaxGrid[axis] = attribute(attrMaxGridX + axis)
	}
	return first
}

// float32Lanes is the number of float32 cores in one multiprocessor, which the driver does not report.
func float32Lanes(major, minor int) int {
	if major == 7 || minor == 0 && (major == 6 || major == 8) {
		return 64
	}
	return 128
}

func (d *device) Properties() backend.Properties { return d.properties }

func (d *device) Start() error {
	d.starting.Lock()
	defer d.starting.Unlock()
	if d.copies != 0 {
		return nil
	}
	if err := d.retainContext(); err != nil {
		return err
	}
	return d.call(cuStreamCreate, uintptr(unsafe.Pointer(&d.copies)), nonBlocking).check("open " + d.properties.Name)
}

func (d *device) retainContext() error {
	switch result := noContext.call(cuDevicePrimaryCtxRetain, uintptr(unsafe.Pointer(&d.context)), uintptr(d.handle)); {
	case result == success:
		return nil
	case d.computeMode == prohibitedMode:
		return fmt.Errorf("cannot open %s: its compute mode is Prohibited; choose another card with WARPTEST_DEVICE", d.properties.Spec)
	// For a busy card in exclusive mode, older drivers report an invalid device.
	case d.computeMode == exclusiveMode && (result == deviceUnavailable || result == invalidDevice):
		return backend.ErrBusy
	default:
		return result.asError("open " + d.properties.Name)
	}
}

// Stop undoes Start, so that another process can use a card in exclusive mode. This process must not have created
// anything on the card.
func (d *device) Stop() error {
	d.starting.Lock()
	defer d.starting.Unlock()
	result := cmp.Or(d.call(cuStreamDestroy, d.copies), noContext.call(cuDevicePrimaryCtxRelease, uintptr(d.handle)))
	d.copies, d.context = 0, noContext
	return result.check("close " + d.properties.Name)
}

// FlushProfile is needed because Go exits without running C's exit handlers,
// in which a profiler would collect its records.
func (d *device) FlushProfile() error {
	return cmp.Or(d.call(cuProfilerStop), d.call(cuProfilerStart)).check("flush the profiler")
}
