package compare

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/warptest/warptest/internal/gotest"
	"github.com/warptest/warptest/internal/results"
)

// A side is the programs of one revision, and all that they have printed.
type side struct {
	role     string
	binaries []gotest.Binary
	output   bytes.Buffer
	results  *results.Set
	// env is added to the programs' environment.
	env []string
}

func newSide(role, name string, binaries []gotest.Binary) *side {
	return &side{role: role, binaries: binaries, results: &results.Set{Name: cmp.Or(name, "working tree")}}
}

func (s *side) run(ctx context.Context, pattern, benchTime string, progress io.Writer) error {
	for _, binary := range s.binaries {
		output := &gotest.Transcript{Watch: watch(progress)}
		command := binary.Command(ctx, "run=^$", "bench="+pattern, "benchtime="+benchTime)
		command.Stdout, command.Stderr, command.Env = output, output, append(command.Environ(), s.env...)
		err := command.Run()
		s.output.WriteString(output.String())
		addErr := s.results.Add([]byte(output.String()))
		var exit *exec.ExitError
		switch {
		case ctx.Err() != nil:
			return errors.New("interrupted")
		case errors.As(err, &exit) && len(s.results.Failures) > 0:
			return fmt.Errorf("%w: a benchmark of %s failed:\n%s", ErrWorse, binary.Name, withoutResults(output.String()))
		case err != nil:
			return fmt.Errorf("%s stopped with %w:\n%s", binary.Name, err, withoutResults(output.String()))
		case addErr != nil:
			return addErr
		}
	}
	return nil
}

var family = regexp.MustCompile(`^Benchmark[^/\s-]*`)

// watch names each family of benchmarks as its results start to come, and passes on warptest's own remarks.
func watch(progress io.Writer) func(line string) {
	var current string
	return func(line string) {
		if name := family.FindString(line); name != "" && name != current {
			current = name
			_, _ = fmt.Fprintln(progress, "running", name)
		} else if strings.HasPrefix(line, "warptest") {
			_, _ = fmt.Fprintln(progress, line)
		}
	}
}

var routine = regexp.MustCompile(`^(Benchmark\S*\s+\d|Unit |(goos|goarch|pkg|cpu): )`)

func withoutResults(output string) string {
	return strings.TrimSpace(strings.Join(slices.DeleteFunc(strings.Split(output, "\n"), routine.MatchString), "\n"))
}

// patternOf is the -bench pattern that matches just these rows.
func patternOf(rows []*row) string {
	var alternatives []string
	for _, r := range rows {
		for _, cell := range r.cells {
			alternatives = append(alternatives, gotest.Exactly("Benchmark"+cell.name))
		}
	}
	return strings.Join(slices.Compact(alternatives), "|")
}
