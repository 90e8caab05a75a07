package gpubench

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/warptest/warptest/gpu"
)

//go:embed timer.cu
var timerSource embed.FS

// A timer takes device time from two events queued behind a gate. One serves a card for the whole process.
type timer struct {
	mu          sync.Mutex
	gate, evict *gpu.Launch
	start, stop *gpu.Event
	// open and gaveUp are in pinned memory, shared with the gate.
	open, gaveUp *int32
}

var timers sync.Map // by device, of func() (*timer, error)

func timerFor(p gpu.Properties) (*timer, error) {
	get, _ := timers.LoadOrStore(p.Spec, sync.OnceValues(func() (*timer, error) { return newTimer(p) }))
	return get.(func() (*timer, error))()
}

func newTimer(p gpu.Properties) (*timer, error) {
	// A few seconds of cycles; and enough data that no line survives the cache's replacement policy.
	const patience, cacheFills = int64(4e9), 4
	d, err := gpu.Open(p.Spec)
	if err != nil {
		return nil, err
	}
	module, err := d.Load("timer.cu", gpu.FS(timerSource), gpu.Instantiate("warptestGate", "warptestEvict"))
	if err != nil {
		return nil, fmt.Errorf("load gpubench's own kernels: %w", err)
	}
	gate, gateErr := module.Kernel("warptestGate")
	evict, evictErr := module.Kernel("warptestEvict")
	flags, flagsErr := gpu.AllocPinned[int32](d, 2)
	zeros, zerosErr := gpu.Alloc[[4]int32](d, cacheFills*p.L2Bytes/16)
	start, startErr := d.NewEvent()
	stop, stopErr := d.NewEvent()
	s, streamErr := d.NewStream()
	if err := cmp.Or(gateErr, evictErr, flagsErr, zerosErr, startErr, stopErr, streamErr); err != nil {
		return nil, err
	}

	t := &timer{start: start, stop: stop, open: &flags.Host()[0], gaveUp: &flags.Host()[1]}
	t.gate, gateErr = gate.Bind(gpu.Cover(1, 1), flags, flags.Slice(1, 2), patience)
	t.evict, evictErr = evict.Bind(gpu.Cover(zeros.Len(), 512), zeros, zeros.Len(), flags.Slice(1, 2))
	return t, cmp.Or(gateErr, evictErr, s.Fill(zeros, 0), s.Close())
}

var errWaitedAtGate = errors.New("the work waited for the device, or queued more than a stream holds, " +
	"so it cannot be timed on the device; take out the wait, or pass gpubench.HostClock()")

func (t *timer) sample(m *measurement, work func(*gpu.Stream) error) (time.Duration, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := m.stream
	atomic.StoreInt32(t.open, 0)
	atomic.StoreInt32(t.gaveUp, 0)
	err := m.prepareRun()
	if err == nil {
		err = cmp.Or(s.Start(t.evict), s.Start(t.gate), s.Record(t.start), work(s), s.Record(t.stop))
	}
	atomic.StoreInt32(t.open, 1)
	if err = cmp.Or(err, m.finishRun()); err != nil {
		return 0, err
	}
	if atomic.LoadInt32(t.gaveUp) != 0 {
		return 0, errWaitedAtGate
	}
	return t.stop.Since(t.start)
}
