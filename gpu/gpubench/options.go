package gpubench

import "github.com/warptest/warptest/gpu"

// An Option changes what is measured or reported.
type Option func(*options)

type options struct {
	clock      clock
	bytes      int
	operations int
	prepare    []func(*gpu.Stream) error
}

type clock int

const (
	deviceClock clock = iota
	hostClock
	queueClock
)

// HostClock times the work and the wait for it with the host's clock, as a caller would experience it.
func HostClock() Option { return func(o *options) { o.clock = hostClock } }

// QueueClock times with the host's clock and leaves out the wait, which gives the cost of queueing the work.
func QueueClock() Option { return func(o *options) { o.clock = queueClock } }

// Bytes says how much memory the work must read and write, for GB/s. [Launch]
// otherwise takes the size of its slices, counting an InOut twice.
func Bytes(n int) Option { return func(o *options) { o.bytes = n } }

// Operations says that the work is n operations, and divides the time by it.
func Operations(n int) Option { return func(o *options) { o.operations = n } }

// Prepare calls f before each run of the work, outside the timing, to restore what the work changes.
func Prepare(f func(*gpu.Stream) error) Option {
	return func(o *options) { o.prepare = append(o.prepare, f) }
}
