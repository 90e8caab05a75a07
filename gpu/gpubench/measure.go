package gpubench

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/warptest/warptest/gpu"
	"github.com/warptest/warptest/internal/harness"
)

type measurement struct {
	options
	b      *testing.B
	device *gpu.Device
	stream *gpu.Stream
}

func newMeasurement(b *testing.B, d *gpu.Device, s *gpu.Stream, given []Option) *measurement {
	m := &measurement{options{operations: 1}, b, d, s}
	for _, option := range given {
		option(&m.options)
	}
	return m
}

// warmUps is one untimed run, which loads the code: that cannot happen behind the gate.
const warmUps = 1

var measured harness.PerTest[struct{}]

func (m *measurement) run(work func(*gpu.Stream) error) (time.Duration, error) {
	if _, isFirst := measured.Get(m.b); !isFirst {
		return 0, errors.New("this benchmark has been measured already; give each measurement a b.Run of its own")
	}
	if m.operations < 1 || m.bytes < 0 {
		return 0, fmt.Errorf("Operations(%d) and Bytes(%d) are not both usable; give positive numbers", m.operations, m.bytes)
	}
	harness.NameDevice(m.device)
	declareUnits(m.device.Properties())
	if !m.device.Properties().HasClock {
		return 0, m.count(work)
	}

	sample := func() (time.Duration, error) { return m.sampleHost(work) }
	for range warmUps {
		if _, err := sample(); err != nil {
			return 0, err
		}
	}
	// A profiler does its own timing, and should see none of our kernels.
	profiled := os.Getenv("WARPTEST_PROFILER") != ""
	if m.clock == deviceClock && !profiled {
		timer, err := timerFor(m.device.Properties())
		if err != nil {
			return 0, err
		}
		sample = func() (time.Duration, error) { return timer.sample(m, work) }
	}
	var samples []time.Duration
	for m.b.Loop() {
		elapsed, err := sample()
		if err != nil {
			return 0, err
		}
		samples = append(samples, elapsed)
	}
	if profiled {
		m.b.ReportMetric(0, "ns/op")
		return 0, nil
	}
	median := medianOf(samples)
	m.b.ReportMetric(float64(median)/float64(m.operations), "ns/op")
	if m.bytes > 0 && median > 0 {
		m.b.ReportMetric(float64(m.bytes)/float64(median), "GB/s")
	}
	return median / time.Duration(m.operations), nil
}

func (m *measurement) prepareRun() error {
	for _, prepare := range m.prepare {
		if err := prepare(m.stream); err != nil {
			return err
		}
	}
	return nil
}

// finishRun waits, and drops what the kernels printed so that it stays out of the results.
func (m *measurement) finishRun() error {
	err := m.stream.Sync()
	m.stream.Output()
	return err
}

func (m *measurement) sampleHost(work func(*gpu.Stream) error) (time.Duration, error) {
	if err := cmp.Or(m.prepareRun(), m.stream.Sync()); err != nil {
		return 0, err
	}
	start := time.Now()
	err := work(m.stream)
	elapsed := time.Since(start)
	err = cmp.Or(err, m.finishRun())
	if m.clock != queueClock {
		elapsed = time.Since(start)
	}
	return elapsed, err
}

func medianOf(samples []time.Duration) time.Duration {
	slices.Sort(samples)
	return (samples[(len(samples)-1)/2] + samples[len(samples)/2]) / 2
}

var declaredUnits sync.Map // by HasClock

func declareUnits(p gpu.Properties) {
	if _, again := declaredUnits.LoadOrStore(p.HasClock, nil); again {
		return
	}
	if p.HasClock {
		fmt.Println("Unit GB/s better=higher")
		return
	}
	for _, unit := range trafficUnits {
		fmt.Println("Unit", unit, "assume=exact better=lower")
	}
}
