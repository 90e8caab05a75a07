package backend

// An Activity is one kernel, copy or fill as the device recorded it.
type Activity struct {
	// Kernel is the kernel's symbol, or empty.
	Kernel string
	// Call numbers the calls that queue work, in order. A graph's nodes share one.
	Call uint32
	// Start and End are in nanoseconds.
	Start, End int64
}

// A Tracer is a Device that can record when its work ran, on any stream and whoever queued it.
type Tracer interface {
	// StartTracing starts recording. Its error says why tracing is not available on this machine.
	StartTracing() error
	// TakeActivity waits for all the device's work and returns the records made since the last call.
	TakeActivity() ([]Activity, error)
	StopTracing() error
	// DetachTracer follows StopTracing. It detaches CUPTI, which otherwise makes every launch about 20% slower on an H100.
	// The next StartTracing is then slow.
	DetachTracer() error
}

// A CachePinner is a Device whose code can have lines of L2 outlast a flush.
type CachePinner interface {
	// ReleasePersistingL2 makes all such lines ordinary ones. It does not wait for queued work.
	ReleasePersistingL2() error
}

// An EnergyMeter is a Device that counts the energy that it uses.
type EnergyMeter interface {
	// EnergyCounter returns a function that reads the whole card's joules. They move in steps some tens of milliseconds apart.
	// Its error says why the card or the machine cannot count them.
	EnergyCounter() (read func() (joules float64, err error), err error)
}

// An Annotator is a Device that can name spans of time for an attached profiler.
type Annotator interface {
	BeginRange(name string) (end func(), err error)
}
