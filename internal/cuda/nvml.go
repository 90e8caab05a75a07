//go:build cgo

package cuda

import (
	"fmt"
	"sync"
	"unsafe"
)

// nvml is the driver's management library.
type nvml struct{ find, energy *proc }

var loadNVML = sync.OnceValues(func() (*nvml, error) {
	library, err := openLibrary("libnvidia-ml.so.1")
	if err != nil {
		return nil, fmt.Errorf("energy is read through NVML, which does not load (%w); "+
			"it comes with the driver, and a container needs NVIDIA_DRIVER_CAPABILITIES to include utility", err)
	}
	start := exported(library, "nvmlInit_v2")
	n := &nvml{exported(library, "nvmlDeviceGetHandleByUUID"), exported(library, "nvmlDeviceGetTotalEnergyConsumption")}
	if start.address == 0 || n.find.address == 0 || n.energy.address == 0 {
		return nil, fmt.Errorf("this libnvidia-ml.so.1 cannot read energy; %s", updateDriver)
	}
	return n, checkNVML(start, noContext.call(start))
})

func checkNVML(called *proc, result status) error {
	// These are values of nvmlReturn_t.
	const notSupported, notFound = 3, 6
	switch result {
	case success:
		return nil
	case notSupported, notFound:
		return fmt.Errorf("this device does not count its energy (%s answers %d), which takes a whole card of sm_70 or newer; "+
			"leave out gpubench.Energy there", called.name, result)
	}
	return fmt.Errorf("%s fails with NVML's error %d; check that nvidia-smi works", called.name, result)
}

func (d *device) EnergyCounter() (func() (float64, error), error) {
	n, err := loadNVML()
	if err != nil {
		return nil, err
	}
	var handle uintptr
	result := noContext.call(n.find, uintptr(unsafe.Pointer(cString(d.properties.UUID))), uintptr(unsafe.Pointer(&handle)))
	if err := checkNVML(n.find, result); err != nil {
		return nil, err
	}
	read := func() (float64, error) {
		var millijoules uint64
		err := checkNVML(n.energy, noContext.call(n.energy, handle, uintptr(unsafe.Pointer(&millijoules))))
		return float64(millijoules) / 1e3, err
	}
	_, err = read()
	return read, err
}
