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
	// StartTracing's error says why that cannot be had here.
	StartTracing() error
	// TakeActivity waits for all the device's work and returns what is new.
	TakeActivity() ([]Activity, error)
	StopTracing() error
	// DetachTracer, after that, takes the rest of its cost off launches: a fifth, on an H100. Starting again is then slow.
	DetachTracer() error
}

// An Annotator is a Device that can name spans of time for an attached profiler.
type Annotator interface {
	BeginRange(name string) (end func(), err error)
}
