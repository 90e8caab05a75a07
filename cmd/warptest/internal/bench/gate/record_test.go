package gate_test

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/warptest/warptest/gpu"
	"github.com/warptest/warptest/gpu/gpubench"
	"github.com/warptest/warptest/gpu/gputest"
	"github.com/warptest/warptest/internal/selftest"
)

var record = flag.Bool("record", false, "rewrite the recorded samples; this needs a GPU")

const (
	// studySteps is how many times each kernel's size doubles.
	studySteps  = 10
	plantedMore = 1.03
	// planted picks ten benchmarks that are long enough for 3% more work to be 3% more time.
	planted = `Study/kernel=(stream|gather|chain)/step=[789]$|Study/kernel=count/step=9$`
)

var smallest = map[string]int{"stream": 1 << 16, "gather": 1 << 15, "chain": 1 << 15, "count": 1 << 15}

func BenchmarkStudy(b *testing.B) {
	selftest.ChildOnly(b)
	d := gputest.Device(b)
	module, loadErr := d.Load("testdata/study.cu", gpu.Instantiate("stream", "gather", "chain", "count"))
	in, inErr := gpu.Alloc[[4]float32](d, 1<<26)
	out, outErr := gpu.Alloc[[4]float32](d, 1<<26)
	require.NoError(b, cmp.Or(loadErr, inErr, outErr))
	defer in.Free()
	defer out.Free()
	run := func(name, kernel string, n int, options ...any) {
		b.Run(name, func(b *testing.B) {
			k, err := module.Kernel(kernel)
			require.NoError(b, err)
			if os.Getenv("PLANTED") != "" {
				n = int(plantedMore * float64(n))
			}
			gpubench.Launch(b, k, gpu.Cover(n, 256), append(options, in, out, n, gpubench.Bytes(0))...)
		})
	}
	for _, kernel := range []string{"stream", "gather", "chain", "count"} {
		for step := range studySteps {
			run(fmt.Sprintf("kernel=%s/step=%d", kernel, step), kernel, smallest[kernel]<<step)
		}
	}
	run("noisy", "stream", 1, gpubench.QueueClock())
}

// Each sample is from a process of its own, and the sides take turns.
func TestRecordStudy(t *testing.T) {
	if !*record {
		t.Skip("this runs only with -record")
	}
	sides := []struct {
		file, pattern, benchTime, env string
		rounds                        int
	}{
		{"old.txt", "Study", "20ms", "", 9}, {"same.txt", "Study", "20ms", "", 9}, {"slower.txt", planted, "20ms", "1", 9},
		{"repeat.txt", "Study/kernel=./step=[036]$", "100ms", "", 6},
	}
	outputs, kept := map[string]string{}, regexp.MustCompile(`(?m)^(gpu: |timer: |Benchmark\S+\s+\d+\s+\S+ ns/op).*`)
	for round := range 9 {
		for _, side := range sides {
			if round >= side.rounds {
				continue
			}
			output, passed := selftest.RunChild(t, []string{"WARPTEST_DEVICE=gpu", "PLANTED=" + side.env},
				"-test.run=^$", "-test.bench="+side.pattern, "-test.benchtime="+side.benchTime)
			require.True(t, passed, output)
			for _, match := range kept.FindAllStringSubmatch(output, -1) {
				if strings.HasPrefix(match[0], "Benchmark") {
					outputs[side.file] += strings.Join(strings.Fields(match[1]), " ") + "\n"
				} else if round == 0 {
					outputs[side.file] += match[0] + "\n"
				}
			}
		}
	}
	for file, output := range outputs {
		require.NoError(t, os.WriteFile(filepath.Join("testdata", file), []byte(output), 0o600))
	}
}
