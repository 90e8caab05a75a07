package gpubench

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"github.com/warptest/warptest/gpu"
	"github.com/warptest/warptest/internal/harness"
)

// Launch benchmarks one kernel. It takes the arguments of gputest.Launch, with
// any [Option] among them, and first runs the kernel once with all of that
// function's checks; the outputs hold that run's results. Each InOut array is
// restored before every timed run.
func Launch(b *testing.B, k *gpu.Kernel, config gpu.Config, args ...any) {
	b.Helper()
	var given []Option
	args = slices.DeleteFunc(slices.Clone(args), func(arg any) bool {
		option, ok := arg.(Option)
		if ok {
			given = append(given, option)
		}
		return ok
	})
	call, err := harness.Stage(b, k, config, args)
	harness.Must(b, err)
	restore, err := call.Restorer()
	m := newMeasurement(b, call.Device, call.Stream, append([]Option{Bytes(call.Bytes()), Prepare(restore)}, given...))
	if err == nil {
		// The user's own preparation applies to the checked run too.
		err = cmp.Or(m.prepareRun(), call.Stream.Sync())
	}
	if err == nil {
		_, err = call.Run(call.Once)
	}
	if err == nil {
		_, err = m.run(func(s *gpu.Stream) error { return s.Start(call.Launch) })
	}
	harness.Must(b, call.Finish(err))
}

// Run benchmarks whatever work queues on the stream it is given: several
// kernels, copies, a graph. It returns the time it reports, or 0 on the simulator.
//
// Unless [HostClock] is given, work must not wait for the device.
func Run(b *testing.B, d *gpu.Device, work func(*gpu.Stream) error, options ...Option) time.Duration {
	b.Helper()
	s, err := d.NewStream()
	harness.Must(b, err)
	median, err := newMeasurement(b, d, s, options).run(work)
	harness.Must(b, cmp.Or(err, s.Close()))
	return median
}

// Phases is [Run] with the host's clock, for work that has steps. work calls
// done at the end of each, which waits for the stream. A step named "upload" is
// reported as upload-ns/op, and ns/op is the whole.
func Phases(b *testing.B, d *gpu.Device, work func(s *gpu.Stream, done func(step string) error) error, options ...Option) {
	b.Helper()
	steps := map[string][]time.Duration{}
	median := Run(b, d, func(s *gpu.Stream) error {
		start := time.Now()
		return work(s, func(step string) error {
			err := s.Sync()
			end := time.Now()
			steps[step], start = append(steps[step], end.Sub(start)), end
			return err
		})
	}, append(slices.Clip(options), HostClock())...)
	for step, samples := range steps {
		if median > 0 {
			b.ReportMetric(float64(medianOf(samples[warmUps:])), step+"-ns/op")
		}
	}
}
