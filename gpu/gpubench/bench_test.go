package gpubench_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/perf/benchfmt"

	"github.com/warptest/warptest/gpu"
	"github.com/warptest/warptest/gpu/gpubench"
	"github.com/warptest/warptest/gpu/gputest"
	"github.com/warptest/warptest/internal/selftest"
)

const n = 1 << 14

func idle(*gpu.Stream) error { return nil }

func BenchmarkChild(b *testing.B) {
	selftest.ChildOnly(b)
	twice := gputest.Kernel(b, "testdata/twice.cu", "twice")
	b.Run("inPlace", func(b *testing.B) {
		data := slices.Repeat([]int32{1}, n)
		gpubench.Launch(b, twice, gpu.Cover(n, 256), gputest.InOut(data), n)
		gputest.Close(b, slices.Repeat([]int32{2}, n), data)
	})
	b.Run("phases", func(b *testing.B) {
		gpubench.Phases(b, gputest.Device(b), func(_ *gpu.Stream, done func(string) error) error {
			return cmp.Or(done("first"), done("second"))
		})
	})
	b.Run("unwritten", func(b *testing.B) {
		gpubench.Launch(b, gputest.Kernel(b, "testdata/twice.cu", "forgetful"), gpu.Cover(1, 1), gputest.Out(make([]int32, 1)))
	})
	b.Run("onHost", func(b *testing.B) {
		for b.Loop() {
			slices.Sort(make([]int, 100))
		}
	})
	b.Run("again", func(b *testing.B) {
		gpubench.Run(b, gputest.Device(b), idle)
		gpubench.Run(b, gputest.Device(b), idle)
	})
	b.Run("waits", func(b *testing.B) { gpubench.Run(b, gputest.Device(b), (*gpu.Stream).Sync) })
}

// run returns the output of one of those benchmarks, and its results as benchstat would read them.
func run(t *testing.T, spec, name string) (output string, results []map[string]float64) {
	output, _ = selftest.RunChild(t, []string{"WARPTEST_DEVICE=" + spec},
		"-test.run=^$", "-test.bench=Child/"+name, "-test.benchtime=3x", "-test.count=2")
	for reader := benchfmt.NewReader(strings.NewReader(output), name); reader.Scan(); {
		switch record := reader.Result().(type) {
		case *benchfmt.Result:
			values := map[string]float64{}
			for _, value := range record.Values {
				values[value.Unit] = value.Value
			}
			assert.NotEmpty(t, record.GetConfig("gpu"))
			results = append(results, values)
		case *benchfmt.SyntaxError:
			require.Contains(t, output, "FAIL", record)
		}
	}
	return output, results
}

func gpuSpec(t *testing.T) string {
	p := gputest.Device(t).Properties()
	if !p.HasClock {
		t.Skip("this needs a GPU")
	}
	return p.Spec
}

func TestTheSimulatorReportsCountsAndNoTime(t *testing.T) {
	output, results := run(t, "sim", "inPlace")
	want := map[string]float64{
		"load-requests/op": n / 32, "load-sectors/op": n / 8, "store-requests/op": n / 32, "store-sectors/op": n / 8,
		"shared-load-conflicts/op": 0, "shared-store-conflicts/op": 0,
	}
	assert.Equal(t, []map[string]float64{want, want}, results, output)
	assert.Contains(t, output, "\ngpu: sim\nUnit load-requests/op assume=exact")

	output, results = run(t, "sim", "phases")
	assert.Len(t, results, 2)
	assert.NotContains(t, output, "ns/op")
}

func TestHostResultsFallUnderTheSameConfiguration(t *testing.T) {
	output, results := run(t, "sim", "onHost")
	assert.Len(t, results, 2)
	assert.Regexp(t, `(?s)\ngpu: sim\n.*BenchmarkChild/onHost`, output)
}

func TestAGPUReportsTimeAndRate(t *testing.T) {
	output, results := run(t, gpuSpec(t), "inPlace")
	require.Len(t, results, 2, output)
	assert.InEpsilon(t, 2*4*n, results[0]["GB/s"]*1e9*results[0]["sec/op"], 0.01, "an InOut is read and written")

	output, results = run(t, gpuSpec(t), "phases")
	require.Len(t, results, 2, output)
	assert.Positive(t, results[0]["first-sec/op"])
	assert.GreaterOrEqual(t, results[0]["sec/op"], results[0]["second-sec/op"])
}

func TestNonsenseGivesNoResult(t *testing.T) {
	for name, want := range map[string]string{"unwritten": "unwritten-output", "again": "measured already"} {
		output, results := run(t, gputest.Device(t).Properties().Spec, name)
		assert.Empty(t, results)
		assert.Contains(t, output, want)
	}
}

func TestWorkThatWaitsIsRefused(t *testing.T) {
	t.Parallel()
	output, results := run(t, gpuSpec(t), "waits")
	assert.Empty(t, results)
	assert.Contains(t, output, "take out the wait, or pass gpubench.HostClock()")
}
