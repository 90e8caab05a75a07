package gputest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/ebitengine/purego"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warptest/warptest/gpu"
	"github.com/warptest/warptest/gpu/gputest"
	"github.com/warptest/warptest/internal/selftest"
)

// A usage is of this process and its children, among them the simulator's worker.
type usage struct{ descriptors, mappings, residentKiB, heapKiB, mallocKiB, goroutines int }

var residentLine = regexp.MustCompile(`VmRSS:\s+(\d+)`)

// mallocKiB is what C code, such as the driver, has in use. It gives the rest back to the system.
func mallocKiB() int {
	var trim func(uintptr) int32
	var info func() struct{ Arena, A, B, C, Mapped, D, E, InUse, Free, F uint64 }
	purego.RegisterLibFunc(&trim, purego.RTLD_DEFAULT, "malloc_trim")
	purego.RegisterLibFunc(&info, purego.RTLD_DEFAULT, "mallinfo2")
	trim(0)
	totals := info()
	return int(totals.InUse+totals.Mapped) >> 10
}

func measureUsage(t *testing.T) (u usage) {
	debug.FreeOSMemory()
	u.mallocKiB = mallocKiB()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	u.heapKiB, u.goroutines = int(stats.HeapAlloc>>10), runtime.NumGoroutine()
	statuses, err := filepath.Glob("/proc/[0-9]*/status")
	require.NoError(t, err)
	ours := regexp.MustCompile(fmt.Sprintf(`(?m)^P?Pid:\s+%d$`, os.Getpid()))
	for _, path := range statuses {
		if status, _ := os.ReadFile(path); ours.Match(status) {
			descriptors, err := os.ReadDir(filepath.Dir(path) + "/fd")
			require.NoError(t, err)
			resident, _ := strconv.Atoi(string(residentLine.FindSubmatch(status)[1]))
			u.descriptors, u.residentKiB = u.descriptors+len(descriptors), u.residentKiB+resident
			u.mappings += strings.Count(selftest.Text(t, filepath.Dir(path)+"/maps"), "\n")
		}
	}
	return u
}

func TestChildEndures(t *testing.T) {
	selftest.ChildOnly(t)
	const tests, rounds, launches = 64, 5, 100_000
	round := func(t *testing.T) {
		var started sync.WaitGroup
		started.Add(tests)
		for i := range tests {
			t.Run(fmt.Sprint(i), func(t *testing.T) {
				t.Parallel()
				started.Done()
				started.Wait()
				k, x, got := gputest.Kernel(t, kernels, "copy"), gputest.Random[float32](t, 1<<14), make([]float32, 1<<14)
				gputest.Launch(t, k, gpu.Cover(len(x), 256), x, gputest.Out(got), 0, len(x))
				gputest.Close(t, x, got)
				buffer, err := gpu.AllocFrom(k.Device(), x[:2])
				require.NoError(t, err)
				defer buffer.Free()
				for range launches/tests/(rounds-1) + 1 {
					require.NoError(t, k.Run(gpu.Cover(1, 1), buffer.Slice(0, 1), buffer.Slice(1, 2), 0, 1))
				}
			})
		}
	}
	t.Run("warming", round)
	before := measureUsage(t)
	for range rounds - 1 {
		t.Run("measured", round)
	}
	after := measureUsage(t)
	t.Logf("before %+v, after %+v", before, after)
	assert.Equal(t, before.descriptors, after.descriptors)
	assert.Equal(t, before.goroutines, after.goroutines)
	// A buffer a test would be 16 MiB. Go's threads, which come with mappings and stacks, never go.
	assert.Less(t, after.mappings-before.mappings, tests*(rounds-1))
	assert.Less(t, after.heapKiB-before.heapKiB, 700, "8 bytes a launch would be more")
	assert.Less(t, after.mallocKiB-before.mallocKiB, 700)
	assert.Less(t, after.residentKiB-before.residentKiB, 12<<10)
}

func TestManyTestsAndLaunchesLeakNothing(t *testing.T) {
	if !gputest.FullSize(t) {
		t.Skip("on the simulator this takes -warptest.full, which .ci/run gives it")
	}
	t.Parallel()
	// malloc counts what each thread has cached as in use.
	output, passed := selftest.RunChild(t, []string{"GLIBC_TUNABLES=glibc.malloc.tcache_count=0"}, "-test.run=^TestChildEndures$", "-test.parallel=64", "-test.v")
	t.Log(regexp.MustCompile(`before .*`).FindString(output))
	assert.True(t, passed, regexp.MustCompile(`(?m)^(===|\s*--- PASS|.*WARPTEST_SEED).*\n`).ReplaceAllString(output, ""))
}

func TestChildCompiles(t *testing.T) {
	selftest.ChildOnly(t)
	gputest.Kernel(t, kernels, "copy")
}

func TestCtrlCLeavesNoTemporaryFile(t *testing.T) {
	t.Parallel()
	temporary := t.TempDir()
	isEmpty := func() bool {
		entries, err := os.ReadDir(temporary)
		return err == nil && len(entries) == 0
	}
	child := selftest.Child(t, []string{"TMPDIR=" + temporary, "WARPTEST_CACHE=" + t.TempDir()}, "-test.run=^TestChildCompiles$")
	child.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	require.NoError(t, child.Start())
	require.Eventually(t, func() bool {
		units, _ := filepath.Glob(temporary + "/*/unit.cu")
		return len(units) > 0
	}, time.Minute, time.Millisecond)
	require.NoError(t, syscall.Kill(-child.Process.Pid, syscall.SIGINT))
	require.ErrorContains(t, child.Wait(), "interrupt")
	assert.Eventually(t, isEmpty, time.Minute, 10*time.Millisecond)
}
