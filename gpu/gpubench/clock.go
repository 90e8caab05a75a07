package gpubench

import (
	"cmp"
	"errors"
	"time"

	"github.com/warptest/warptest/gpu"
	"github.com/warptest/warptest/internal/harness"
	"github.com/warptest/warptest/internal/harness/timing"
	"github.com/warptest/warptest/internal/sys/attach"
	"github.com/warptest/warptest/internal/sys/cardlock"
)

// A clock is one way to time jobs. It can interleave the runs of several.
type clock interface {
	// vet makes a job's first runs, which load its code, and refuses work that cannot be timed.
	vet(*job) error
	// run takes one more sample of a job.
	run(*job) error
	// settle completes the samples of every job that has been run.
	settle() error
	// fullSpeed is the card's clock when it is not throttled, or 0 if the clock rate is not measured.
	fullSpeed() float64
	close() error
}

// withClock calls use with the clock that suits a job, while other processes are locked out of the card.
func withClock(j *job, use func(clock) error) (err error) {
	defer ownCard(j.device)()
	c, err := openClock(j)
	if err != nil {
		return err
	}
	// Deferred, since the work may stop the benchmark.
	defer func() { err = cmp.Or(err, c.close()) }()
	return use(c)
}

// ownCard locks other processes out of the card until release is called.
func ownCard(d *gpu.Device) (release func()) {
	cardlock.Enable()
	card := cardlock.For(d.Properties().UUID)
	card.Own()
	return card.Disown
}

func openClock(j *job) (clock, error) {
	tracer, err := harness.Tracer(j.device)
	if err == nil && tracer != nil && j.clock != bestClock {
		err = tracer.DetachTracer()
	}
	if err != nil {
		return nil, err
	}
	if j.onlyKernel != "" && tracer == nil && harness.Profiler() == "" {
		return nil, errors.New("OnlyKernel needs CUPTI, and this run times with events; install the toolkit's cuda-cupti package, " +
			"or set WARPTEST_CUPTI, and leave WARPTEST_TIMER unset")
	}
	// ncu and the sanitizer run one kernel at a time, so they cannot queue work behind the gate kernel.
	if tool := harness.Profiler(); j.clock.isHost() || tool != "" && tool != attach.Nsys {
		return hostTimer{}, nil
	}
	r, err := rigFor(j.device.Properties())
	if err != nil {
		return nil, err
	}
	if tracer == nil || j.clock == eventsClock {
		return newEventTimer(r, j.device)
	}
	return newTraceTimer(r, tracer)
}

// take runs a job until more returns false, and summarizes those runs.
func take(c clock, j *job, more func() bool) (timing.Summary, error) {
	j.samples = nil
	for number := 1; more(); number++ {
		if err := c.run(j); err != nil {
			return timing.Summary{}, err
		}
		if err := j.guard.SpotCheck(number); err != nil {
			return timing.Summary{}, err
		}
	}
	if err := c.settle(); err != nil {
		return timing.Summary{}, err
	}
	return timing.Summarize(j.samples, c.fullSpeed()), nil
}

// warmUp gives the card's clock and the driver's pools time to settle.
func warmUp(c clock, j *job) error {
	const warmUpTime = 5 * time.Millisecond
	start := time.Now()
	if err := c.vet(j); err != nil {
		return err
	}
	_, err := take(c, j, func() bool { return time.Since(start) < warmUpTime && harness.Profiler() == "" })
	return err
}

// runUntimed runs a job once, without the gate kernel.
func runUntimed(j *job) (unseen bool, err error) {
	if err = j.prepareRun(); err == nil {
		unseen, err = j.queueWatched()
	}
	return unseen, cmp.Or(err, j.finishRun())
}

// measured calls work inside the range that a profiler's summary covers.
func measured(d *gpu.Device, work func() error) error {
	end, err := harness.BeginMeasured(d)
	if err != nil {
		return err
	}
	defer end()
	return work()
}
