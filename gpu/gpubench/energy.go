package gpubench

import (
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/warptest/warptest/gpu"
	"github.com/warptest/warptest/internal/backend"
	"github.com/warptest/warptest/internal/harness/timing"
	"github.com/warptest/warptest/internal/peek"
)

// energyCounter returns the function that reads the card's joules.
func energyCounter(d *gpu.Device) (read func() (float64, error), err error) {
	meter, ok := peek.At(d).Backend().(backend.EnergyMeter)
	if !ok {
		return nil, errors.New("this device does not count its energy; remove gpubench.Energy")
	}
	return meter.EnergyCounter()
}

// readDuring calls work, and meanwhile reads a counter often enough to see when it moves. It only calls work if read is nil.
func readDuring(read func() (float64, error), work func()) (readings []timing.Reading, err error) {
	const pause = 500 * time.Microsecond
	var isDone atomic.Bool
	var reader sync.WaitGroup
	reader.Go(func() {
		for start := time.Now(); read != nil && err == nil && !isDone.Load(); time.Sleep(pause) {
			r := timing.Reading{Asked: time.Since(start)}
			r.Joules, err = read()
			r.Answered = time.Since(start)
			readings = append(readings, r)
		}
	})
	// The work may stop the benchmark, and the reader must end then too.
	defer isDone.Store(true)
	work()
	isDone.Store(true)
	reader.Wait()
	return readings, err
}
