package gpubench

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/warptest/warptest/gpu"
	"github.com/warptest/warptest/internal/harness"
	"github.com/warptest/warptest/internal/harness/rerun"
	"github.com/warptest/warptest/internal/harness/timing"
	"github.com/warptest/warptest/internal/peek"
)

// A job is work to be measured, with its options.
type job struct {
	options
	device *gpu.Device
	stream *gpu.Stream
	// calls has a staged launch for each input set, and is empty for other work.
	calls []*harness.Call
	guard *rerun.Guard
	// inputBytes is how many of the job's bytes are known to be read.
	inputBytes int
	// resources are what its kernels use, by unit.
	resources map[string]float64
	// nvcc is the release that compiled those kernels, or backend.NoNVCC. It is empty if the work has launched none from source.
	nvcc string
	// samples are from the runs since take was last called.
	samples []timing.Sample
	// traffic and transfers are the last run's, on the simulator. The transfers are nil if they could not be counted.
	traffic   gpu.Traffic
	transfers *gpu.Transfers
	// isOneKernel is whether the work is a single launch, of a kernel and not of a launcher.
	isOneKernel bool
	warnings    []string
}

// newJob takes the arguments of Run. Unless it fails, the caller must finish the result.
func newJob(d *gpu.Device, s *gpu.Stream, work func(*gpu.Stream) error, given []Option) (*job, error) {
	o, err := optionsOf(given)
	if err != nil {
		return nil, err
	}
	if len(o.moreSets) > 0 {
		return nil, errors.New("InputSet is only for Launch; with Run, change the inputs in Prepare")
	}
	j := &job{options: o, device: d, stream: s, resources: map[string]float64{}}
	if err := j.startGuard(work); err != nil {
		return nil, j.close(err)
	}
	return j, nil
}

// newLaunchJob takes the arguments of Launch, and returns a job that has passed gputest's checks.
// Unless it fails, the caller must finish or close the result.
func newLaunchJob(tb testing.TB, k *gpu.Kernel, config gpu.Config, argsAndOptions []any) (*job, error) {
	var args []any
	var given []Option
	for _, arg := range argsAndOptions {
		if option, ok := arg.(Option); ok {
			given = append(given, option)
		} else {
			args = append(args, arg)
		}
	}
	first, err := harness.Stage(tb, k, config, args)
	if err != nil {
		return nil, err
	}
	j := &job{
		device: first.Device, stream: first.Stream, calls: []*harness.Call{first},
		resources: map[string]float64{}, isOneKernel: config != gpu.Config{},
	}
	if j.options, err = optionsOf(append([]Option{Bytes(first.Bytes())}, given...)); err != nil {
		return nil, j.close(err)
	}
	if j.bytes == first.Bytes() {
		j.inputBytes = first.InputBytes()
	}
	for i, args := range j.moreSets {
		call, err := harness.Stage(tb, k, config, args)
		if err != nil {
			return nil, j.close(fmt.Errorf("input set %d: %w", i+2, err))
		}
		j.calls = append(j.calls, call)
	}
	if err = j.startGuard(nil); err == nil {
		err = j.noteLaunch(k, config)
	}
	if err != nil {
		return nil, j.close(err)
	}
	return j, nil
}

// startGuard makes the first runs, whose outputs the timed ones must repeat. work is nil for a launch.
func (j *job) startGuard(work func(*gpu.Stream) error) (err error) {
	plan := rerun.Plan{
		Device: j.device, Stream: j.stream, Sets: j.calls, Work: work, Outputs: j.outputs, Prepare: j.prepare,
		Digest: digest(j.device.Properties()), Varies: j.outputVaries, StaysInPlace: j.warm || j.clock.isHost(),
	}
	if harness.Profiler().IsSanitizer() {
		// There is no time to protect, and the sanitizer would blame the kernel for checks that read unwritten memory.
		plan.Varies, plan.Digest = true, func(*gpu.Stream, *gpu.Buffer[byte]) (rerun.Digest, error) { return nil, nil }
	}
	j.guard, err = rerun.Start(plan)
	return err
}

// prepareRun readies the next run, and waits until that is done.
func (j *job) prepareRun() error { return cmp.Or(j.guard.Reset(), j.stream.Sync()) }

func (j *job) work(s *gpu.Stream) error { return j.guard.Queue(s) }

// finish checks the outputs again, unless timing has failed, and closes the job.
func (j *job) finish(timingErr error) error {
	if timingErr != nil {
		return j.close(timingErr)
	}
	return j.close(j.guard.Finish())
}

// close frees the job's buffers, and adds what that finds to the verdict of its runs.
func (j *job) close(verdict error) error {
	if j.guard != nil {
		// After an error, those from freeing add nothing.
		verdict = cmp.Or(verdict, j.guard.Close())
	}
	for _, call := range slices.Backward(j.calls) {
		verdict = call.Finish(verdict)
	}
	return verdict
}

// finishRun waits, and drops what the kernels printed so that it stays out of the results.
func (j *job) finishRun() error {
	err := j.stream.Sync()
	j.stream.Output()
	return err
}

// queueWatched queues the work, and refuses work that the clock would miss. It cannot see what code outside package gpu
// queues. unseen reports that package gpu queued nothing, so that any work must have come from such code.
func (j *job) queueWatched() (unseen bool, err error) {
	before := peek.At(j.stream).Tally()
	kernels, err := peek.At(j.device).KernelsOf(func() error { return j.work(j.stream) })
	if err != nil {
		return false, err
	}
	j.noteSpills(kernels)
	after := peek.At(j.stream).Tally()
	joined, idle := after.Waits > before.Waits, after.Own == before.Own
	switch {
	case joined:
	case j.clock.isHost():
		if after.OthersPending > before.OthersPending {
			return false, timing.ErrOtherStream
		}
	case after.Others > before.Others:
		return false, timing.ErrOtherStream
	case idle && !after.Exposed:
		return false, timing.ErrNoWork
	}
	return idle && !joined, nil
}
