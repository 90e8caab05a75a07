package benchmarks

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/warptest/warptest/gpu/gpubench"
	"github.com/warptest/warptest/gpu/gputest"
)

// What does queueing one launch cost from Go, against <<<>>> in C++?
func BenchmarkLaunch(b *testing.B) {
	needsClock(b)
	// Few enough that the driver's queue never fills, which would time the GPU instead.
	const launches = 200
	var launcher *cppLauncher
	b.Run("variant=cpp", func(sub *testing.B) {
		if launcher == nil {
			launcher = startLauncher(sub, b)
		}
		launcher.time(sub, launches)
		var samples []int
		for sub.Loop() {
			samples = append(samples, launcher.time(sub, launches))
		}
		slices.Sort(samples)
		sub.ReportMetric(float64(samples[len(samples)/2])/launches, "ns/op")
	})
	b.Run("variant=go", func(b *testing.B) {
		c := newChain(b, launches)
		gpubench.Run(b, gputest.Device(b), c.queue, gpubench.QueueClock(), gpubench.Operations(launches), gpubench.Prepare(c.reset))
		c.check(b)

		s, err := gputest.Device(b).NewStream()
		require.NoError(b, err)
		b.ReportMetric(testing.AllocsPerRun(1, func() { err = c.queue(s) })/launches, "allocs/launch")
		require.NoError(b, cmp.Or(err, s.Close()))
	})
}

// A cppLauncher is the program in testdata/launcher.cu.
type cppLauncher struct {
	requests io.Writer
	replies  *bufio.Reader
}

// startLauncher keeps the program running until owner ends.
func startLauncher(b, owner *testing.B) *cppLauncher {
	nvcc, err := exec.LookPath(cmp.Or(os.Getenv("WARPTEST_NVCC"), "nvcc"))
	if err != nil {
		b.Skip("the C++ side needs nvcc on the PATH or in WARPTEST_NVCC")
	}
	card := gputest.Device(b).Properties()
	program := filepath.Join(owner.TempDir(), "launcher")
	output, err := exec.Command(nvcc, "-O2", fmt.Sprintf("-arch=sm_%d%d", card.Major, card.Minor), "testdata/launcher.cu", "-o", program).CombinedOutput()
	require.NoError(b, err, "%s", output)

	command := exec.Command(program, strings.TrimPrefix(card.Spec, "gpu:"))
	requests, err := command.StdinPipe()
	require.NoError(b, err)
	replies, err := command.StdoutPipe()
	require.NoError(b, err)
	require.NoError(b, command.Start())
	owner.Cleanup(func() { require.NoError(owner, cmp.Or(requests.Close(), command.Wait())) })
	return &cppLauncher{requests, bufio.NewReader(replies)}
}

func (l *cppLauncher) time(b *testing.B, launches int) (nanoseconds int) {
	var counted int
	_, err := fmt.Fprintln(l.requests, launches)
	require.NoError(b, err)
	_, err = fmt.Fscanln(l.replies, &nanoseconds, &counted)
	require.NoError(b, err)
	require.Equal(b, launches, counted)
	return nanoseconds
}
