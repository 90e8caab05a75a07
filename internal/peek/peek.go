// Package peek gives warptest's own helpers what package gpu keeps from its users.
// Package gpu sets the functions.
package peek

import (
	"reflect"

	"github.com/warptest/warptest/internal/backend"
)

// Backend returns what is behind a *gpu.Device, to ask it for a capability.
var Backend func(device any) backend.Device

// Alloc is gpu.Alloc for an element type that is known only at run time. It returns
// a gpu.Memory that starts offset elements into its allocation.
var Alloc func(device any, elem reflect.Type, offset, n int) (any, error)

// SetOwner names a *gpu.Device's user, such as a test, should one of its kernels make the GPU fault.
var SetOwner func(device any, name string)

// Allowed returns the classes that were given to a *gpu.Kernel's Allow.
var Allowed func(kernel any) []backend.Class

// MarkUnwritten keeps a *gpu.Buffer[byte]'s contents, but has the simulator report a kernel that reads them before writing.
var MarkUnwritten func(buffer any) error

// A Module is what is known of a *gpu.Module.
type Module struct {
	// Files are the one that it was read from, and then its headers.
	Files []string
	// MissingHeaders were not found, and were left out with the host code.
	MissingHeaders []string
	// Variables are the names that gpu.Symbol takes. A ready binary has none.
	Variables []string
}

// Describe takes a *gpu.Module.
var Describe func(module any) Module

// A Tally counts what package gpu has queued so far, as seen from one stream.
type Tally struct {
	// Own and Others are the launches, copies, fills and replays on it and on the device's other streams.
	Own, Others int64
	// OthersPending is how many of the others' have not been waited for.
	OthersPending int64
	// Waits counts the events that it has been told to wait for.
	Waits int64
	// Exposed is whether its handle has been given out, so that other code may have queued more.
	Exposed bool
}

// TallyOf takes a *gpu.Stream.
var TallyOf func(stream any) Tally
