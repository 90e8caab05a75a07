// Package sanitize runs tests under compute-sanitizer, and gives its reports in the simulator's form.
package sanitize

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/warptest/warptest/internal/attach"
	"github.com/warptest/warptest/internal/figures"
	"github.com/warptest/warptest/internal/gotest"
	"github.com/warptest/warptest/internal/profile"
)

// Tools are the four, in the order they run.
var Tools = []attach.Tool{attach.Memcheck, attach.Racecheck, attach.Initcheck, attach.Synccheck}

// mostReports keeps a kernel that is wrong in every thread from printing for hours.
const mostReports = 10_000

var (
	summary  = regexp.MustCompile(`(?:ERROR|RACECHECK) SUMMARY: (\d+)`)
	cannotDo = regexp.MustCompile(prefix + ` ((?:Error: Device not supported|Internal Sanitizer Error).*)`)
)

// Run writes the findings to out. If there are any, its error holds [profile.ErrFailed].
func Run(ctx context.Context, s *profile.Session, tools []attach.Tool, out, progress io.Writer) error {
	sanitizer, err := profile.Sanitizer.Find()
	if err != nil {
		return err
	}
	var c check
	for _, binary := range s.Binaries {
		for _, tool := range tools {
			_, _ = fmt.Fprintln(progress, "running", tool, "on", binary.Name)
			if err := c.run(ctx, s, sanitizer, tool, binary, out); err != nil {
				return err
			}
		}
	}
	switch {
	case c.findings > 0:
		return errors.Join(fmt.Errorf("%w: %s", profile.ErrFailed, figures.Count(float64(c.findings), "finding")), c.failure)
	case c.failure != nil:
		return c.failure
	case !c.ran:
		return s.NothingRan()
	case c.tests == 0:
		return errors.New("no test that ran used gputest or gpubench on the GPU, so nothing was checked; check -run and -bench")
	}
	_, err = fmt.Fprintf(out, "ok: no findings from %s in %s\n", figures.Count(float64(len(tools)), "tool"), figures.Count(float64(c.tests/len(tools)), "test"))
	return err
}

type check struct {
	findings, tests int
	ran             bool
	// failure is the first run's that had no finding to explain it.
	failure error
}

func (c *check) run(ctx context.Context, s *profile.Session, sanitizer string, tool attach.Tool, binary gotest.Binary, out io.Writer) error {
	outcome, err := s.Under(ctx, tool, []string{
		sanitizer, "--tool=" + string(tool), fmt.Sprint("--print-limit=", mostReports), "--show-backtrace=device", "--report-api-errors=no",
		// The tests after a defect can then still run.
		"--destroy-on-device-error=kernel",
	}, binary, io.Discard)
	if err != nil {
		return err
	}
	if match := cannotDo.FindStringSubmatch(outcome.Output); match != nil {
		return fmt.Errorf("%s could not check %s: %s. %s", tool, binary.Name, match[1], profile.SimulatorOffer)
	}
	findings, reports := Parse(tool, outcome.Output), 0
	for _, f := range findings {
		reports += f.Reports
		_, _ = fmt.Fprintln(out, f)
	}
	if reports >= mostReports {
		_, _ = fmt.Fprintf(out, "%s stopped reporting after %d, so later tests may have more; mend these and run it again\n", tool, mostReports)
	}
	c.findings, c.ran, c.tests = c.findings+len(findings), c.ran || outcome.Ran(), c.tests+strings.Count(outcome.Output, attach.BeginMark)
	if len(findings) > 0 {
		return nil
	}
	if match := summary.FindStringSubmatch(outcome.Output); match != nil && match[1] != "0" {
		return fmt.Errorf("%w: %s counts %s errors in a form that warptest does not know:\n%s", profile.ErrFailed, tool, match[1], outcome.Tail())
	}
	// A package with no GPU work makes the tool complain, which is no failure.
	idle := !strings.Contains(outcome.Output, attach.BeginMark) && strings.Contains(outcome.Output, "\nPASS\n")
	if c.failure == nil && !idle {
		c.failure = outcome.Verdict(s)
	}
	return nil
}
