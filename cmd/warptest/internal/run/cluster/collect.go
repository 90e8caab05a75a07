package cluster

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/warptest/warptest/cmd/warptest/internal/run/suite"
	"github.com/warptest/warptest/internal/sys/safefile"
)

var (
	cardLine  = regexp.MustCompile(`(?m)^gpu: (.+)`)
	notInName = regexp.MustCompile(`[^a-z0-9]+`)
)

// Collect writes each job's verdict to out, and the benchmarks' results to a file for each kind of card.
// It may be called while jobs still run, and again later.
func Collect(dir string, out io.Writer) error {
	p, err := readPlan(dir)
	if err != nil {
		return err
	}
	byCard, failed, missing := map[string][]byte{}, 0, 0
	for i, j := range p.Jobs {
		has := func(extension string) bool {
			_, err := os.Stat(fileOf(dir, i, extension))
			return err == nil
		}
		output, err := os.ReadFile(fileOf(dir, i, ".txt"))
		switch {
		case err == nil && has(verdictFile(true)):
			if j.Flags.Verbose {
				_, _ = out.Write(output)
			}
			_, _ = fmt.Fprintf(out, "ok  \t%v\n", j)
		case err == nil && has(verdictFile(false)):
			failed++
			_, _ = fmt.Fprintf(out, "%sFAIL\t%v\n", output, j)
		default:
			missing++
			said, _ := os.ReadFile(fileOf(dir, i, ".slurm"))
			_, _ = fmt.Fprintf(out, "%s????\t%v has not finished\n", said, j)
			continue
		}
		if j.Benchmark != "" && bytes.Contains(output, []byte("\nBenchmark")) {
			byCard[cardOf(output)] = append(byCard[cardOf(output)], output...)
		}
	}
	for _, card := range slices.Sorted(maps.Keys(byCard)) {
		path := filepath.Join(dir, "results-"+card+".txt")
		if err := safefile.Write(safefile.Bytes(path, byCard[card])); err != nil {
			return err
		}
		_, _ = fmt.Fprintln(out, "wrote", path)
	}
	switch {
	case missing > 0:
		return fmt.Errorf("%d of %d jobs have not finished; if squeue still lists them, run warptest collect later, and otherwise see what Slurm said above", missing, len(p.Jobs))
	case failed > 0:
		return fmt.Errorf("%w: %d of %d jobs", suite.ErrFailed, failed, len(p.Jobs))
	}
	return nil
}

func cardOf(output []byte) string {
	match := cardLine.FindSubmatch(output)
	if match == nil {
		return "host"
	}
	return strings.Trim(notInName.ReplaceAllString(strings.ToLower(string(match[1])), "-"), "-")
}
