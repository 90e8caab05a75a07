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
	"github.com/warptest/warptest/internal/backend"
	"github.com/warptest/warptest/internal/harness/timing"
	"github.com/warptest/warptest/internal/peek"
)

//go:embed rig.cu
var rigSource embed.FS

// A rig is the kernels that surround a timed run. evict flushes L2, gate spins until the host has queued the work, and
// probe measures the clock rate. A process has one rig for each card.
type rig struct {
	// Mutex is held for a whole measurement.
	sync.Mutex
	evict, gate, probe *gpu.Launch
	digester           *deviceDigester
	// prepared follows the preparation of a run.
	prepared *gpu.Event
	// These are in pinned memory, shared with the kernels.
	open, gaveUp, megahertz *int32
	// rated is the card's nominal clock, and fastest the highest seen.
	rated, fastest float64
}

var rigs sync.Map // by device, of func() (*rig, error)

func rigFor(p gpu.Properties) (*rig, error) {
	get, _ := rigs.LoadOrStore(p.Spec, sync.OnceValues(func() (*rig, error) { return newRig(p) }))
	return get.(func() (*rig, error))()
}

// gatePatience is how long the gate kernel waits for the work to be queued. On a card with a display, the watchdog
// destroys the context if a kernel runs for two seconds.
func gatePatience(p gpu.Properties) time.Duration {
	if p.HasWatchdog {
		return time.Second
	}
	return 3 * time.Second
}

func newRig(p gpu.Properties) (*rig, error) {
	// Enough data that no line survives the cache's replacement policy.
	const cacheFills, evictKernel = 4, "warptestEvict"
	d, err := gpu.Open(p.Spec)
	if err != nil {
		return nil, err
	}
	module, err := d.Load("rig.cu", gpu.FS(rigSource), gpu.Instantiate(evictKernel, timing.GateKernel, timing.ProbeKernel, timing.DigestKernel))
	if err != nil {
		return nil, fmt.Errorf("load gpubench's own kernels: %w", err)
	}
	words, wordsErr := gpu.AllocPinned[int32](d, 3)
	zeros, zerosErr := gpu.Alloc[[4]int32](d, cacheFills*p.L2Bytes/16)
	s, streamErr := d.NewStream()
	digester, digesterErr := newDeviceDigester(d, module)
	prepared, eventErr := d.NewEvent()
	if err := cmp.Or(wordsErr, zerosErr, streamErr, digesterErr, eventErr); err != nil {
		return nil, err
	}
	bind := func(name string, config gpu.Config, args ...any) (l *gpu.Launch) {
		var k *gpu.Kernel
		if err == nil {
			k, err = module.Kernel(name)
		}
		if err == nil {
			l, err = k.Bind(config, args...)
		}
		return l
	}
	open, gaveUp, megahertz := words.Slice(0, 1), words.Slice(1, 2), words.Slice(2, 3)
	r := &rig{
		evict: bind(evictKernel, gpu.Cover(zeros.Len(), 512), zeros, zeros.Len(), gaveUp),
		gate:  bind(timing.GateKernel, gpu.Cover(1, 1), open, gaveUp, gatePatience(p).Nanoseconds()),
		probe: bind(timing.ProbeKernel, gpu.Cover(1, 1), megahertz),
		open:  &open.Host()[0], gaveUp: &gaveUp.Host()[0], megahertz: &megahertz.Host()[0],
		rated: p.Hertz / 1e6, digester: digester, prepared: prepared,
	}
	if err != nil {
		return nil, err
	}
	// A kernel's first launch loads its code, which cannot happen behind the gate.
	return r, cmp.Or(s.Fill(zeros, 0), s.Start(r.probe), s.Close())
}

// fullSpeed allows for a card that boosts past its rating, and for one whose clock is locked below it.
func (r *rig) fullSpeed() float64 { return min(r.rated, r.fastest) }

// flush queues the emptying of L2.
func (r *rig) flush(j *job) (err error) {
	if len(j.prepare) > 0 {
		// The user's kernels could still mark lines as persisting. Copies and fills do not, even in the stream's policy window.
		err = j.stream.Sync()
	}
	if pinner, ok := peek.At(j.device).Backend().(backend.CachePinner); ok {
		err = cmp.Or(err, pinner.ReleasePersistingL2())
	}
	return cmp.Or(err, j.stream.Start(r.evict))
}

var errWaitedAtGate = errors.New("the work waited for the device, or queued more than a stream holds, " +
	"so it cannot be timed on the device; remove the wait, or pass gpubench.HostClock()")

// prepare queues all that comes before the work, with the gate kernel last.
func (r *rig) prepare(j *job) error {
	// Work that is more than a launch may use its memory from the host, so it must find the preparation complete.
	// It waits for an event, so that the card goes on to the flush meanwhile.
	mustWait := !j.isOneKernel
	err := j.guard.Reset()
	if mustWait {
		err = cmp.Or(err, j.stream.Record(r.prepared))
	}
	if !j.warm {
		err = cmp.Or(err, r.flush(j))
	}
	if err = cmp.Or(err, j.stream.Start(r.gate)); err != nil || !mustWait {
		return err
	}
	return r.prepared.Sync()
}

// run queues the work behind the gate kernel, opens the gate after hold, and returns the card's clock rate at the end.
func (r *rig) run(j *job, hold time.Duration, work func() error) (megahertz float64, err error) {
	atomic.StoreInt32(r.open, 0)
	atomic.StoreInt32(r.gaveUp, 0)
	if err = r.prepare(j); err == nil {
		err = cmp.Or(work(), j.stream.Start(r.probe))
	}
	time.Sleep(hold)
	atomic.StoreInt32(r.open, 1)
	if err = cmp.Or(err, j.finishRun()); err != nil {
		return 0, err
	}
	if atomic.LoadInt32(r.gaveUp) != 0 {
		return 0, errWaitedAtGate
	}
	megahertz = float64(atomic.LoadInt32(r.megahertz))
	r.fastest = max(r.fastest, megahertz)
	return megahertz, nil
}
