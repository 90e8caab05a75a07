package gpubench

import (
	"cmp"
	"fmt"
	"time"

	"github.com/warptest/warptest/gpu"
	"github.com/warptest/warptest/internal/harness/timing"
)

// A load is a job's work, queued in batches so that the card never waits for more.
type load struct {
	*job
	// ends has an event for the end of each of the latest batches, in a ring.
	ends []*gpu.Event
	// batchRuns is the size of a batch, and queued the number of batches so far.
	batchRuns, queued int
}

// A period is some consecutive batches of a load.
type period struct {
	runs int
	// device is the time that the card took, and queueing the time that the host spent on queueing the work.
	device, queueing time.Duration
}

func (p period) nanosecondsPerRun() float64 { return float64(p.device) / float64(p.runs) }

// addSustained follows the timed runs. It runs the work back to back, and adds those figures to the metrics.
func (j *job) addSustained(metrics map[string]float64) error {
	if err := j.guard.Check("the last timed run"); err != nil {
		return err
	}
	alone, err := j.timeWarmRun()
	if err != nil {
		return err
	}
	p, readings, err := j.runBackToBack(alone)
	if err == nil {
		err = cmp.Or(checkWorksAsHard(alone, p.nanosecondsPerRun()), j.guard.RunAgain())
	}
	if err != nil {
		return err
	}
	if p.queueing > p.device*9/10 {
		j.warnings = append(j.warnings, "the host could barely queue the work as fast as the card ran it, so the sustained figures may "+
			"include idle time; give each run more work, or replay a graph of many runs and pass gpubench.Operations")
	}
	nanoseconds := p.nanosecondsPerRun() / float64(j.operations)
	if metrics["sustained-ns/op"] = nanoseconds; !j.energy {
		return nil
	}
	power, err := timing.MeanPower(readings)
	metrics["joules/op"], metrics["watts"], metrics["%joules-error"] = power.Watts*nanoseconds/1e9, power.Watts, 100*power.Error
	return err
}

// runBackToBack returns the second half of the load, by when the card's clock and power have settled.
func (j *job) runBackToBack(runNanoseconds float64) (p period, readings []timing.Reading, err error) {
	var readJoules func() (float64, error)
	if j.energy {
		if readJoules, err = energyCounter(j.device); err != nil {
			return p, nil, err
		}
	}
	defer ownCard(j.device)()
	l, err := j.newLoad(runNanoseconds)
	defer l.close()
	if err == nil {
		_, err = l.keepUp(j.sustained / 2)
	}
	if err != nil {
		return p, nil, err
	}
	readings, readErr := readDuring(readJoules, func() { p, err = l.keepUp(j.sustained / 2) })
	return p, readings, cmp.Or(err, j.finishRun(), readErr)
}

// timeWarmRun times runs that are prepared as usual, but find the cache as warm as those of a load do.
// It uses events, and so leaves CUPTI detached, which would slow the load's launches.
func (j *job) timeWarmRun() (nanoseconds float64, err error) {
	const runs = 3
	warm := *j
	warm.warm, warm.clock = true, eventsClock
	err = withClock(&warm, func(c clock) error {
		summary, err := take(c, &warm, upTo(runs))
		nanoseconds = summary.Median
		return err
	})
	return nanoseconds, err
}

// checkWorksAsHard refuses work that gains by finding what the run before it has left.
func checkWorksAsHard(alone, backToBack float64) error {
	// Runs that follow each other honestly save the events' overhead, and may overlap a little.
	const overhead, mostGain = 5e3, 2
	if backToBack >= alone/mostGain-overhead {
		return nil
	}
	return fmt.Errorf("a run takes %.1f µs straight after another and %.1f µs after a reset, so it does less when it finds its own results; "+
		"Sustained and Energy need work that does the same every time", backToBack/1e3, alone/1e3)
}

func (j *job) newLoad(runNanoseconds float64) (*load, error) {
	// A batch is long enough for its event to cost nothing. With this many queued, a late host does not starve the card.
	const batchNanoseconds, inFlight = 500e3, 4
	l := &load{job: j, batchRuns: max(int(batchNanoseconds/runNanoseconds), 1)}
	for range inFlight + 1 {
		event, err := j.device.NewEvent()
		if err != nil {
			return l, err
		}
		l.ends = append(l.ends, event)
	}
	return l, j.prepareRun()
}

func (l *load) close() {
	for _, event := range l.ends {
		// An error here would repeat the stream's.
		_ = event.Close()
	}
}

// keepUp queues batches for some time, and returns the figures of those that have ended meanwhile.
func (l *load) keepUp(duration time.Duration) (p period, err error) {
	end := func(batch int) *gpu.Event { return l.ends[batch%len(l.ends)] }
	for start := time.Now(); time.Since(start) < duration || p.runs == 0; l.queued++ {
		began := time.Now()
		for i := 0; i < l.batchRuns && err == nil; i++ {
			err = l.work(l.stream)
		}
		if err = cmp.Or(err, l.stream.Record(end(l.queued))); err != nil {
			return p, err
		}
		queueing, oldest := time.Since(began), l.queued-len(l.ends)+2
		if oldest < 1 {
			continue
		}
		// This waits for the oldest batch.
		elapsed, err := end(oldest).Since(end(oldest - 1))
		if err != nil {
			return p, err
		}
		p.runs, p.device, p.queueing = p.runs+l.batchRuns, p.device+elapsed, p.queueing+queueing
	}
	return p, nil
}
