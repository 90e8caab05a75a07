package nsys

import (
	"cmp"
	"slices"
	"strings"

	"github.com/warptest/warptest/cmd/warptest/internal/bench/verdict"
)

// A Total is all of a section's events of one kind and name.
type Total struct {
	Kind                Kind
	Name                string
	Count, Time, Amount int64
	MedianTime          float64
	durations           []float64
}

// Totals are by kind, and within a kind the longest first.
func (s *Summary) Totals(section *Section) (totals []*Total) {
	type key struct {
		kind Kind
		name int32
	}
	byKey := map[key]*Total{}
	for _, run := range section.Runs {
		for _, i := range run.Events {
			e := &s.Events[i]
			t := byKey[key{e.Kind, e.Name}]
			if t == nil {
				t = &Total{Kind: e.Kind, Name: s.Names[e.Name]}
				byKey[key{e.Kind, e.Name}], totals = t, append(totals, t)
			}
			t.Count, t.Time, t.Amount = t.Count+1, t.Time+e.End-e.Start, t.Amount+e.Amount
			t.durations = append(t.durations, float64(e.End-e.Start))
		}
	}
	for _, t := range totals {
		t.MedianTime, t.durations = verdict.Center(t.durations), nil
	}
	slices.SortStableFunc(totals, func(a, b *Total) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(b.Time, a.Time)) })
	return totals
}

// Shares divide runs' time, in nanoseconds, by what the GPU was doing. Where
// things overlap, the time goes to the first of these that was under way.
type Shares struct {
	// Faulting is kernels during which pages moved because of a fault.
	Faulting, Kernels, Copies, Migrations, Idle int64
	// Gaps are the idle spans between two pieces of work.
	Gaps, LongestGap int64
}

// Whole is their sum.
func (s Shares) Whole() int64 { return s.Faulting + s.Kernels + s.Copies + s.Migrations + s.Idle }

// Shares adds up the runs.
func (s *Summary) Shares(runs ...*Run) (shares Shares) {
	for _, run := range runs {
		faults := s.faultTimes(run)
		isFaulting := func(e *Event) bool {
			at, _ := slices.BinarySearch(faults, e.Start)
			return e.Kind <= Graph && at < len(faults) && faults[at] < e.End
		}
		faulting := s.cover(run, isFaulting, nil)
		kernels := s.cover(run, func(e *Event) bool { return e.Kind <= Graph }, nil)
		copies := s.cover(run, func(e *Event) bool { return e.Kind <= Fill }, nil)
		all := s.cover(run, func(e *Event) bool { return e.Kind.IsWork() }, func(gap int64) {
			shares.Gaps, shares.LongestGap = shares.Gaps+1, max(shares.LongestGap, gap)
		})
		shares.Faulting += faulting
		shares.Kernels += kernels - faulting
		shares.Copies += copies - kernels
		shares.Migrations += all - copies
		shares.Idle += max(run.End-run.Start-all, 0)
	}
	return shares
}

func (s *Summary) faultTimes(run *Run) (times []int64) {
	for _, i := range run.Events {
		if e := &s.Events[i]; e.Kind == GPUFault || e.Kind == Migration && strings.HasSuffix(s.Names[e.Name], "device"+onFault) {
			times = append(times, e.Start)
		}
	}
	return times
}

// cover is how long at least one of the chosen events was under way.
func (s *Summary) cover(run *Run, chosen func(*Event) bool, noteGap func(int64)) (covered int64) {
	reached, isFirst := run.Start, true
	for _, i := range run.Events {
		e := &s.Events[i]
		if !chosen(e) {
			continue
		}
		if e.Start > reached && !isFirst && noteGap != nil {
			noteGap(e.Start - reached)
		}
		covered += max(e.End-max(e.Start, reached), 0)
		reached, isFirst = max(reached, e.End), false
	}
	return covered
}
