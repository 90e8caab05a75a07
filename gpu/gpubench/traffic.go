package gpubench

import (
	"cmp"
	"maps"

	"github.com/warptest/warptest/gpu"
	"github.com/warptest/warptest/internal/backend"
)

// count runs the job until more returns false, and returns its resources, and its traffic and transfers in place of a time.
func count(j *job, more func() bool) (map[string]float64, error) {
	runs := 0
	for ; more(); runs++ {
		if err := j.countRun(); err != nil {
			return nil, err
		}
		if err := j.guard.SpotCheck(runs + 1); err != nil {
			return nil, err
		}
	}
	// A first run may move data that later runs find in place. On a GPU it would be the warm-up.
	if runs == 1 && j.mayMoveData() {
		if err := j.countRun(); err != nil {
			return nil, err
		}
	}
	if j.onlyKernel != "" {
		j.warnings = append(j.warnings, "the simulator's counts are those of all the work, since OnlyKernel applies only to a GPU's time")
	}
	metrics := trafficMetrics(j.traffic, j.operations)
	maps.Copy(metrics, j.transferMetrics())
	maps.Copy(metrics, j.resources)
	return metrics, nil
}

func (j *job) countRun() error {
	err := j.prepareRun()
	if err == nil {
		err = j.countTransfers(func() (err error) {
			j.traffic, err = j.stream.CountTraffic(func() error {
				_, err := j.queueWatched()
				return err
			})
			return err
		})
	}
	return cmp.Or(err, j.finishRun())
}

func trafficMetrics(t gpu.Traffic, operations int) map[string]float64 {
	metrics := noTime()
	add := func(unit string, count int64) { metrics[unit] = float64(count) / float64(operations) }
	for i, count := range backend.Figures(t.Counts, t.Atomics) {
		add(backend.TrafficUnits[i], count)
	}
	if t.SourceLaunches > 0 {
		add(backend.SourceLaunchesUnit, t.SourceLaunches)
	}
	if t.PTXLaunches > 0 {
		add(backend.PTXLaunchesUnit, t.PTXLaunches)
		add(backend.InstructionsUnit, t.WarpInstructions)
	}
	return metrics
}
