package rerun

import (
	"cmp"
	"slices"

	"github.com/warptest/warptest/gpu"
	"github.com/warptest/warptest/internal/backend"
	"github.com/warptest/warptest/internal/harness"
	"github.com/warptest/warptest/internal/peek"
	"github.com/warptest/warptest/internal/sys/attach"
)

// A set is one set of inputs, with the outputs that it must give.
type set struct {
	// call is nil for work that is not a staged launch.
	call *harness.Call
	// originals has, for each of the call's arrays, the contents that a run must find there. An array that is poisoned has nil.
	originals []gpu.Memory
	launches  map[*place]*gpu.Launch
	outputs   []*output
}

// A place is a buffer for each slice. Any set can run in any place.
type place struct {
	call   *harness.Call
	arrays []harness.Array
	// holds is the set whose inputs are in the buffers.
	holds *set
}

// poison is the byte that fills outputs. It makes a NaN in every floating-point type, and -1 in every signed integer.
const poison = 0xff

// makeSets takes each set's own buffers for a place, after saving the contents that other runs will overwrite.
func (g *Guard) makeSets() error {
	if len(g.Sets) == 0 {
		g.sets, g.places = []*set{{}}, []*place{{}}
		return nil
	}
	for i, call := range g.Sets {
		for _, earlier := range g.Sets[:i] {
			if err := earlier.CheckAlike(call); err != nil {
				return err
			}
		}
		s := &set{call: call, launches: map[*place]*gpu.Launch{}}
		g.sets, g.places = append(g.sets, s), append(g.places, &place{call, call.Arrays(), s})
		for _, array := range call.Arrays() {
			original, err := g.originalOf(array)
			if err != nil {
				return err
			}
			s.originals = append(s.originals, original)
		}
	}
	for _, p := range g.places {
		if err := g.bindIn(p); err != nil {
			return err
		}
	}
	return nil
}

func (g *Guard) originalOf(array harness.Array) (gpu.Memory, error) {
	switch {
	case array.Role.IsPoisoned():
		return nil, nil
	case array.Role == harness.In && len(g.Sets) == 1:
		return array.Device, nil
	}
	return g.duplicate(array.Device)
}

func (g *Guard) bindIn(p *place) (err error) {
	for _, s := range g.sets {
		if s.launches[p], err = s.call.BindIn(p.call); err != nil {
			return err
		}
	}
	return nil
}

// addSpare gives a lone set a second place, so that no run has the addresses of the one before it.
func (g *Guard) addSpare() (err error) {
	if len(g.places) > 1 || len(g.places[0].arrays) == 0 || g.StaysInPlace {
		return nil
	}
	if g.spare, err = g.Sets[0].Elsewhere(); err != nil {
		return g.doWithout(err, "every run uses the same addresses")
	}
	p := &place{call: g.spare, arrays: g.spare.Arrays()}
	g.places = append(g.places, p)
	return g.bindIn(p)
}

// moveOn goes to the next place, and queues the copies and fills that ready it for a set.
func (g *Guard) moveOn(s *set) (err error) {
	p := g.places[(slices.Index(g.places, g.place)+1)%len(g.places)]
	for i, array := range p.arrays {
		switch {
		case array.Role.IsPoisoned():
			err = cmp.Or(err, g.poison(array.Device))
		case array.Role != harness.In || p.holds != s:
			err = cmp.Or(err, g.Stream.Copy(array.Device, s.originals[i]))
		}
	}
	g.set, g.place, p.holds = s, p, s
	return cmp.Or(err, g.markUnwritten(p))
}

// markUnwritten keeps the simulator from counting the poison as initialized data. A GPU is spared the wait.
func (g *Guard) markUnwritten(p *place) error {
	if g.Device.Properties().HasClock {
		return nil
	}
	if err := g.Stream.Sync(); err != nil {
		return err
	}
	for _, array := range p.arrays {
		if !array.Role.IsInput() {
			peek.At(g.Device).Backend().MarkUnwritten(backend.Ptr(array.Device.Ptr()), array.Device.Bytes().Len())
		}
	}
	return nil
}

func (g *Guard) poisonOutputs() (err error) {
	for _, m := range g.Outputs {
		err = cmp.Or(err, g.poison(m))
	}
	return err
}

func (g *Guard) poison(m gpu.Memory) error {
	if harness.Profiler() == attach.Initcheck {
		// initcheck would count the poison as initialized data.
		return nil
	}
	return g.Stream.Fill(m, poison)
}
