// Package compare runs benchmarks in interleaved rounds until it is clear which side is faster.
//
// Each round is a new process for each side, so that what differs between
// processes, such as where memory lies, is part of the noise and not of the verdict.
package compare

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/warptest/warptest/internal/annotate"
	"github.com/warptest/warptest/internal/gotest"
	"github.com/warptest/warptest/internal/results"
	"github.com/warptest/warptest/internal/scratch"
	"github.com/warptest/warptest/internal/verdict"
)

// Options are the command's flags.
type Options struct {
	// Targets are packages or test binaries.
	Targets []string
	// Old and New are revisions or test binaries. With no Old, variants are compared. No New means the working tree.
	Old, New string
	// By is the key of the name part that tells variants apart, and Base the variant to measure from.
	By, Base         string
	Bench, BenchTime string
	Dir              string
	Threshold        float64
	// Rounds is the least number, and Time the limit.
	Rounds int
	Time   time.Duration
	// Units, if given, are the only ones shown.
	Units []string
	// Save is a folder for the raw results.
	Save string
}

// ErrWorse is in the error if a benchmark fails, or the new side is worse than the old.
var ErrWorse = errors.New("FAIL")

// Run writes tables to out and progress to log.
func Run(ctx context.Context, o Options, out, log io.Writer) error {
	work, remove, err := scratch.Dir()
	if err != nil {
		return err
	}
	defer remove()
	_, _ = fmt.Fprintln(log, "building")
	sides, err := o.sides(ctx, gotest.Builder{Scratch: work, ReadyDir: o.Dir})
	if err != nil {
		return err
	}
	c := &comparison{Options: o, sides: sides, log: log}
	if err := c.prepareToSave(); err != nil {
		return fmt.Errorf("%w; give -save a folder that can be written", err)
	}
	err = c.runRounds(ctx)
	// What has been measured is kept, whatever went wrong.
	if err = errors.Join(err, c.save()); err != nil {
		return err
	}
	return c.report(out)
}

func (o Options) sides(ctx context.Context, builder gotest.Builder) ([]*side, error) {
	if o.Old == "" {
		if o.New != "" {
			return nil, errors.New("-new needs -old")
		}
		binaries, err := builder.Resolve(ctx, o.Targets)
		return []*side{newSide("results", "results", binaries)}, err
	}
	if slices.ContainsFunc(o.Targets, gotest.IsBinary) {
		return nil, errors.New("a ready binary is the same at every revision; give two binaries as -old and -new, or give packages")
	}
	var sides []*side
	for i, given := range []string{o.Old, o.New} {
		from, targets, role := builder, o.Targets, []string{"old", "new"}[i]
		var err error
		switch {
		case gotest.IsBinary(given):
			targets = []string{given}
		case given != "":
			from, err = builder.At(ctx, given)
			targets = relative(targets)
		}
		var binaries []gotest.Binary
		if err == nil {
			binaries, err = from.Resolve(ctx, targets)
		}
		if err != nil {
			return nil, fmt.Errorf("the %s side: %w", role, err)
		}
		sides = append(sides, newSide(role, given, binaries))
	}
	return sides, nil
}

// relative keeps an absolute folder from naming the working tree on both sides.
func relative(targets []string) []string {
	targets = slices.Clone(targets)
	here, _ := os.Getwd()
	for i, target := range targets {
		if path, err := filepath.Rel(here, target); err == nil && filepath.IsAbs(target) {
			targets[i] = "./" + path
		}
	}
	return targets
}

type comparison struct {
	Options
	sides  []*side
	log    io.Writer
	rounds int
}

func (c *comparison) runRounds(ctx context.Context) error {
	start := time.Now()
	var open []*row
	for {
		began := time.Now()
		if err := c.runRound(ctx, open); err != nil {
			return err
		}
		c.rounds++
		rows := c.rows()
		if len(rows) == 0 {
			return fmt.Errorf("no benchmark that runs on this device matches -bench %q; go test -list Benchmark names them", c.Bench)
		}
		isLook := c.rounds >= c.Rounds && (c.rounds == c.Rounds || slices.Contains(verdict.Looks, c.rounds))
		switch rule := c.rule(rows); {
		case isLook:
			open = slices.DeleteFunc(slices.Clone(rows), func(r *row) bool { return r.isSettled(rule) })
		case c.rounds == 1:
			open = slices.DeleteFunc(slices.Clone(rows), (*row).isExact)
		}
		_, _ = fmt.Fprintf(c.log, "round %d done after %.0f s; %d of %d comparisons are open\n", c.rounds, time.Since(start).Seconds(), len(open), len(rows))
		if len(open) == 0 || c.rounds >= max(c.Rounds, slices.Max(verdict.Looks)) {
			return nil
		}
		// After a look the next round is shorter, by a share that is only a guess.
		next := time.Since(began)
		if isLook {
			next = next * time.Duration(len(open)) / time.Duration(len(rows))
		}
		if time.Since(start)+next > c.Time {
			_, _ = fmt.Fprintf(c.log, "the time is up; -time gives more than %v\n", c.Time)
			return nil
		}
	}
}

// runRound has the sides go first in turn, so that a drift favours neither.
func (c *comparison) runRound(ctx context.Context, open []*row) error {
	pattern := c.Bench
	if c.rounds > 0 {
		pattern = patternOf(open)
	}
	for i := range c.sides {
		progress := io.Discard
		if c.rounds == 0 {
			progress = c.log
		}
		if err := c.sides[(i+c.rounds)%len(c.sides)].run(ctx, pattern, c.BenchTime, progress); err != nil {
			return err
		}
	}
	return nil
}

// rule corrects for the number of comparisons where any one of them can fail the command.
func (c *comparison) rule(rows []*row) verdict.Rule {
	rule := verdict.Rule{Threshold: c.Threshold}
	for _, r := range rows {
		for _, unit := range r.units() {
			if len(c.sides) == 2 && r.judges(unit) && !unit.Exact {
				rule.Comparisons++
			}
		}
	}
	return rule
}

func (c *comparison) sets() (sets []*results.Set) {
	for _, s := range c.sides {
		sets = append(sets, s.results)
	}
	return sets
}

// prepareToSave also has the newest side keep the simulator's counts by line, for a report.
func (c *comparison) prepareToSave() error {
	if c.Save == "" {
		return nil
	}
	path, err := filepath.Abs(filepath.Join(c.Save, "annotations.jsonl"))
	if err == nil {
		err = os.MkdirAll(c.Save, 0o777)
	}
	if err == nil {
		c.sides[len(c.sides)-1].env = []string{annotate.Variable + "=" + path}
		err = os.RemoveAll(path)
	}
	return err
}

func (c *comparison) save() error {
	for _, s := range c.sides {
		if c.Save == "" || len(s.results.Benchmarks) == 0 {
			continue
		}
		path := filepath.Join(c.Save, s.role+".txt")
		if err := os.WriteFile(path, s.output.Bytes(), 0o666); err != nil {
			return err
		}
		_, _ = fmt.Fprintln(c.log, "the raw results are in", path)
	}
	return nil
}
