package sim

import (
	"sync"

	"golang.org/x/sys/unix"

	"github.com/warptest/warptest/internal/backend"
)

// A device does one thing at a time, under mu. A launch uses every core anyway.
type device struct {
	properties backend.Properties
	start      func() error

	mu      sync.Mutex
	arena   *arena
	worker  *worker // nil until it is needed, and after it dies
	modules map[*module]bool
	streams map[*stream]bool
}

// Device returns the process's simulator.
func Device() backend.Device { return theDevice() }

var theDevice = sync.OnceValue(func() *device {
	d := &device{
		// The limits are the H100's, so that what runs here launches there.
		properties: backend.Properties{
			Spec: "sim", Name: "sim",
			Major: 9, Minor: 0,
			Multiprocessors:    8,
			MemoryBytes:        memoryLimit(),
			WarpSize:           32,
			MaxThreadsPerBlock: 1024,
			MaxBlock:           [3]int{1024, 1024, 64},
			MaxGrid:            [3]int{1<<31 - 1, 65535, 65535},
			MaxSharedBytes:     maxSharedBytes,
		},
		modules: map[*module]bool{},
		streams: map[*stream]bool{},
	}
	d.start = sync.OnceValue(func() (err error) {
		d.arena, err = newArena(d.properties.MemoryBytes)
		return err
	})
	return d
})

const maxSharedBytes = 227 << 10

// memoryLimit leaves room for the checker's own records and for the test's slices.
func memoryLimit() int64 {
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) != nil {
		return 1 << 30
	}
	return int64(info.Totalram) * int64(info.Unit) / 4
}

func (d *device) Properties() backend.Properties { return d.properties }

func (d *device) Start() error { return d.start() }

// FlushProfile does nothing: no profiler sees the simulator.
func (d *device) FlushProfile() error { return nil }
