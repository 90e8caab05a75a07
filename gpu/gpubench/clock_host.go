package gpubench

import (
	"cmp"
	"time"

	"github.com/warptest/warptest/internal/harness/timing"
)

// A hostTimer reads the host's clock around the work.
type hostTimer struct{}

func (hostTimer) vet(j *job) error {
	_, err := runUntimed(j)
	return err
}

func (hostTimer) run(j *job) error {
	if err := j.prepareRun(); err != nil {
		return err
	}
	return measured(j.device, func() error {
		start := time.Now()
		err := j.work(j.stream)
		elapsed := time.Since(start)
		if err = cmp.Or(err, j.finishRun()); j.clock != queueClock {
			elapsed = time.Since(start)
		}
		j.samples = append(j.samples, timing.Sample{Nanoseconds: float64(elapsed)})
		return err
	})
}

func (hostTimer) settle() error      { return nil }
func (hostTimer) fullSpeed() float64 { return 0 }
func (hostTimer) close() error       { return nil }
