// Package rerun makes every run of a benchmark do the whole job. Between the runs it takes away whatever an earlier
// run could have left for a later one, and it checks the outputs of runs that it picks at random.
package rerun

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/warptest/warptest/gpu"
	"github.com/warptest/warptest/internal/harness"
)

// A Plan describes work that is to be repeated.
type Plan struct {
	Device *gpu.Device
	Stream *gpu.Stream
	// Sets has a staged launch for each input set. The caller closes them, after the Guard.
	Sets []*harness.Call
	// Work is what runs if there are no Sets.
	Work func(*gpu.Stream) error
	// Outputs are the user's own buffers that every run must fill.
	Outputs []gpu.Memory
	// Prepare has the user's own preparations of a run. They come after the Guard's.
	Prepare []func(*gpu.Stream) error
	Digest  Digester
	// Varies says that a run may depend on the runs before it, so outputs are not compared and no state is restored.
	Varies bool
	// StaysInPlace keeps a lone set in the same buffers, so that it can stay in the cache.
	StaysInPlace bool
}

// A Guard prepares and checks the runs of a Plan.
type Guard struct {
	Plan
	// Warnings say what the Guard cannot do for this work.
	Warnings []string

	sets   []*set
	places []*place
	state  []*savedState
	// set and place are those of the latest run.
	set   *set
	place *place
	// owned are the Guard's own buffers, and spare is the place that it has added.
	owned  []gpu.Memory
	spare  *harness.Call
	budget comparisonBudget
}

// Start runs each set once, with all of the harness's checks, and keeps the outputs as those that later runs must give.
// The caller must Close the Guard even if there is an error.
func Start(plan Plan) (*Guard, error) {
	g := &Guard{Plan: plan}
	if len(g.Sets) == 0 && len(g.Outputs) == 0 {
		return g, nil
	}
	if err := g.makeSets(); err != nil {
		return g, err
	}
	for i, s := range g.sets {
		g.set, g.place = s, g.places[i]
		if err := g.runFirst(i == 0); err != nil {
			if i > 0 {
				err = fmt.Errorf("%w\n    this was with input set %d", err, i+1)
			}
			return g, err
		}
	}
	g.dropUnchangedState()
	return g, g.addSpare()
}

func (g *Guard) runFirst(isFirstSet bool) error {
	err := cmp.Or(g.restoreState(), g.poisonOutputs(), g.prepareAsAsked(), g.Stream.Sync())
	if err == nil && isFirstSet {
		err = g.saveState()
	}
	switch call := g.set.call; {
	case err != nil:
	case call != nil:
		_, err = call.Run(call.Once)
	default:
		err = g.runOnce()
	}
	if err != nil {
		return err
	}
	return cmp.Or(g.noteChangedState(), g.expectOutputs())
}

// Queue queues the run that Reset has prepared.
func (g *Guard) Queue(s *gpu.Stream) error {
	if g.Work != nil {
		return g.Work(s)
	}
	return s.Start(g.set.launches[g.place])
}

func (g *Guard) runOnce() error {
	err := cmp.Or(g.Queue(g.Stream), g.Stream.Sync())
	g.Stream.Output()
	return err
}

// Reset prepares the next run, with an input set that it picks at random. It may leave copies and fills queued.
func (g *Guard) Reset() error {
	if len(g.sets) == 0 {
		return g.prepareAsAsked()
	}
	return g.resetFor(g.sets[rand.IntN(len(g.sets))])
}

func (g *Guard) resetFor(s *set) error {
	if err := cmp.Or(g.moveOn(s), g.restoreState(), g.poisonOutputs()); err != nil {
		return err
	}
	return g.prepareAsAsked()
}

func (g *Guard) prepareAsAsked() error {
	for _, prepare := range g.Prepare {
		// It may write from the host what the stream is still restoring.
		if err := g.Stream.Sync(); err != nil {
			return err
		}
		if err := prepare(g.Stream); err != nil {
			return fmt.Errorf("prepare a run: %w", err)
		}
	}
	return nil
}

// SpotCheck follows each timed run, which it takes by number from 1, and may check its outputs.
//
// A kernel has to skip work in half of the runs to move their median, so a few checks catch it. The chance of a check
// falls as 1/number, which puts about five of them in the later half, however many runs there are.
func (g *Guard) SpotCheck(number int) error {
	const alwaysChecked = 8
	if len(g.sets) == 0 || rand.IntN(number) >= alwaysChecked {
		return nil
	}
	return g.check("a timed run", false)
}

// Finish follows the last run. It checks that run and one of each other set, and leaves their outputs in the slices.
func (g *Guard) Finish() error {
	if len(g.sets) == 0 {
		return nil
	}
	last := g.set
	err := g.collect("the last timed run")
	for _, s := range g.sets {
		if err == nil && s != last {
			err = g.rerun(s)
		}
	}
	return err
}

// RunAgain makes and checks a run that is not timed, after runs that nothing has prepared.
func (g *Guard) RunAgain() error {
	if len(g.sets) == 0 {
		return nil
	}
	return g.rerun(g.set)
}

func (g *Guard) rerun(s *set) error {
	if err := cmp.Or(g.resetFor(s), g.Stream.Sync()); err != nil {
		return err
	}
	if err := g.runOnce(); err != nil {
		return err
	}
	return g.collect("a run after the timing")
}

// Close frees what the Guard has allocated, and reports damage to its red zones.
func (g *Guard) Close() (err error) {
	if g.spare != nil {
		err = g.spare.Free()
	}
	for _, buffer := range g.owned {
		err = errors.Join(err, buffer.Free())
	}
	return err
}

// duplicate queues a copy of m's bytes to a new buffer, which the Guard frees.
func (g *Guard) duplicate(m harness.DeviceBytes) (*gpu.Buffer[byte], error) {
	duplicate, err := gpu.Alloc[byte](g.Device, m.Len())
	if err != nil {
		return nil, err
	}
	g.owned = append(g.owned, duplicate)
	return duplicate, g.Stream.Copy(duplicate, m)
}

// doWithout turns a lack of memory into a warning. It returns any other error.
func (g *Guard) doWithout(err error, consequence string) error {
	if failure := (*gpu.Error)(nil); !errors.As(err, &failure) || failure.Name != "CUDA_ERROR_OUT_OF_MEMORY" {
		return err
	}
	g.Warnings = append(g.Warnings, "the device has no room for a second copy of the data, so "+consequence)
	return nil
}
