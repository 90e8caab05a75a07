// Package selftest helps warptest's own tests see how a test fails.
package selftest

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// An Outcome is how a recorded test ended.
type Outcome struct {
	Failed, Skipped bool
	// Log has everything that it logged, with runs of white space made one space.
	Log string
}

type recorder struct {
	testing.TB
	failed, skipped bool
	log             strings.Builder
	cleanups        []func()
}

// Record runs test as if it were t, and keeps its failures from t.
func Record(t *testing.T, test func(testing.TB)) Outcome {
	r := &recorder{TB: t}
	stoppable := func(f func()) {
		done := make(chan struct{})
		go func() {
			defer close(done)
			f()
		}()
		<-done
	}
	stoppable(func() { test(r) })
	for _, cleanup := range slices.Backward(r.cleanups) {
		stoppable(cleanup)
	}
	return Outcome{r.failed, r.skipped, strings.Join(strings.Fields(r.log.String()), " ")}
}

func (r *recorder) Cleanup(f func()) { r.cleanups = append(r.cleanups, f) }
func (r *recorder) Failed() bool     { return r.failed }
func (r *recorder) Skipped() bool    { return r.skipped }

func (r *recorder) Logf(format string, args ...any) { fmt.Fprintf(&r.log, format+"\n", args...) }

func (r *recorder) Errorf(format string, args ...any) {
	r.failed = true
	r.Logf(format, args...)
}

func (r *recorder) Fatal(args ...any) { r.Fatalf("%s", fmt.Sprint(args...)) }

func (r *recorder) Fatalf(format string, args ...any) {
	r.Errorf(format, args...)
	runtime.Goexit()
}

func (r *recorder) Skipf(format string, args ...any) {
	r.skipped = true
	r.Logf(format, args...)
	runtime.Goexit()
}
