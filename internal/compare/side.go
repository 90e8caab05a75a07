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
}

func newSide(role, name string, binaries []gotest.Binary) *side {
	return &side{role: role, binaries: binaries, results: &results.Set{Name: cmp.Or(name, "working tree")}}
}

func (s *side) run(ctx context.Context, pattern, benchTime string, progress io.Writer) error {
	for _, binary := range s.binaries {
		output := &watcher{progress: progress}
		command := binary.Command(ctx, "run=^$", "bench="+pattern, "benchtime="+benchTime)
		command.Stdout, command.Stderr = output, output
		err := command.Run()
		s.output.Write(output.text.Bytes())
		addErr := s.results.Add(output.text.Bytes())
		var exit *exec.ExitError
		switch {
		case ctx.Err() != nil:
			return errors.New("interrupted")
		case errors.As(err, &exit) && len(s.results.Failures) > 0:
			return fmt.Errorf("%w: a benchmark of %s failed:\n%s", ErrWorse, binary.Name, output.withoutResults())
		case err != nil:
			return fmt.Errorf("%s stopped with %w:\n%s", binary.Name, err, output.withoutResults())
		case addErr != nil:
			return addErr
		}
	}
	return nil
}

// A watcher keeps a run's output, and names each family of benchmarks as its results start to come.
type watcher struct {
	progress io.Writer
	text     bytes.Buffer
	scanned  int
	family   string
}

var family = regexp.MustCompile(`^Benchmark[^/\s-]*`)

func (w *watcher) Write(data []byte) (int, error) {
	w.text.Write(data)
	for line := range strings.Lines(string(w.text.Bytes()[w.scanned:])) {
		if !strings.HasSuffix(line, "\n") {
			break
		}
		w.scanned += len(line)
		if name := family.FindString(line); name != "" && name != w.family {
			w.family = name
			_, _ = fmt.Fprintln(w.progress, "running", name)
		} else if strings.HasPrefix(line, "warptest") {
			_, _ = fmt.Fprint(w.progress, line)
		}
	}
	return len(data), nil
}

var routine = regexp.MustCompile(`^(Benchmark\S*\s+\d|Unit |(goos|goarch|pkg|cpu): )`)

func (w *watcher) withoutResults() string {
	return strings.TrimSpace(strings.Join(slices.DeleteFunc(strings.Split(w.text.String(), "\n"), routine.MatchString), "\n"))
}

// patternOf is the -bench pattern that matches just these rows.
func patternOf(rows []*row) string {
	var alternatives []string
	for _, r := range rows {
		for _, cell := range r.cells {
			parts := strings.Split("Benchmark"+cell.name, "/")
			for i, part := range parts {
				parts[i] = "^" + regexp.QuoteMeta(part) + "$"
			}
			alternatives = append(alternatives, strings.Join(parts, "/"))
		}
	}
	return strings.Join(slices.Compact(alternatives), "|")
}
