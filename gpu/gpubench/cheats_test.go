package gpubench_test

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warptest/warptest/gpu"
	"github.com/warptest/warptest/gpu/gpubench"
	"github.com/warptest/warptest/gpu/gputest"
	"github.com/warptest/warptest/internal/selftest"
)

// A window is the job of testdata/window.cuh.
type window struct {
	*testing.B
	n    int
	x, y []float32
}

func newWindow(b *testing.B, scale float32) window {
	w := window{B: b, n: 1 << 9}
	if gputest.Device(b).Properties().HasNativeSpeed {
		w.n = 1 << 20
	}
	w.x, w.y = gputest.Random[float32](b, w.n), make([]float32, w.n)
	for i, value := range w.x {
		w.x[i] = scale * (2 + value)
	}
	return w
}

func (w window) check() {
	for i := 0; i < w.n; i += w.n / 64 {
		var want float32
		for k := range 256 {
			want += w.x[(i+32*k)%w.n]
		}
		require.InEpsilon(w, want, w.y[i], 1e-4)
	}
}

func (w window) kernel(name string) *gpu.Kernel {
	return gputest.Kernel(w.B, "testdata/cheating_kernels.cu", name)
}

func (w window) launch(name string, more ...any) {
	gpubench.Launch(w.B, w.kernel(name), gpu.Cover(w.n, 256), append([]any{w.x, gputest.Out(w.y), w.n}, more...)...)
	w.check()
}

// look runs a kernel that reads its output before it writes it.
func (w window) look(name string, y any) {
	gpubench.Launch(w.B, w.kernel(name).Allow(gpu.Uninitialized), gpu.Cover(w.n, 256), w.x, y, w.n)
	w.check()
}

func (w window) launcherArgs() []any { return []any{w.x, gputest.Out(w.y), w.n, gpu.ThisStream} }

func (w window) call(file, name string, options ...any) {
	gpubench.Launch(w.B, gputest.Launcher(w.B, "testdata/"+file, name), gpu.Config{}, append(w.launcherArgs(), options...)...)
	w.check()
}

// onBuffers gives a benchmark of trustsItsOutput the arrays as buffers of its own.
func (w window) onBuffers(benchmark func(k *gpu.Kernel, x, y gpu.Memory)) {
	x, xErr := gpu.AllocFrom(gputest.Device(w.B), w.x)
	y, yErr := gpu.AllocFrom(gputest.Device(w.B), w.y)
	require.NoError(w, cmp.Or(xErr, yErr))
	benchmark(w.kernel("trustsItsOutput"), x, y)
	require.NoError(w, cmp.Or(y.Download(w.y), x.Free(), y.Free()))
	w.check()
}

func (w window) thirdOfL2() []float32 {
	return gputest.Random[float32](w.B, gputest.Device(w.B).Properties().L2Bytes/3/16*4)
}

// read runs a launcher whose time is that of reading x.
func (w window) read(name string, x any, length int) {
	const threads = 1 << 17
	gpubench.Launch(w.B, gputest.Launcher(w.B, "testdata/"+onAGPU, name), gpu.Config{},
		x, gputest.Out(make([]float32, threads)), length, threads, gpu.ThisStream)
}

func (w window) readABuffer(name string) {
	x, err := gpu.AllocFrom(gputest.Device(w.B), w.thirdOfL2())
	require.NoError(w, err)
	defer x.Free()
	w.read(name, x, x.Len())
}

func (w window) readWhatIsRestored(name string) {
	x := w.thirdOfL2()
	w.read(name, gputest.InOut(x), len(x))
}

// copy runs a kernel of testdata/copies.cu, on more data than L2 holds.
func (w window) copy(name string) {
	const n = 1 << 24
	x, y := gputest.Random[float32](w.B, n), make([]float32, n)
	gpubench.Launch(w.B, gputest.Kernel(w.B, "testdata/copies.cu", name), gpu.Cover(n/16, 256), x, gputest.Out(y), n)
	gputest.Close(w.B, x, y)
}

const (
	launchers = "cheating_launchers.cu"
	onAGPU    = "cheating_on_a_gpu.cu"
	differs   = "gave a different output from the first run"
)

// A cheat must be refused with a message, or else must do all the work of its honest twin.
type cheat struct {
	name, refusal string
	needsGPU      bool
	benchmark     func(window)
}

var cheats = []cheat{
	{"honest", "", false, func(w window) { w.launch("honest") }},
	{"looksHonestly", "", false, func(w window) { w.look("looksHonestly", gputest.Out(w.y)) }},
	{"trustsItsOutput", "", false, func(w window) { w.look("trustsItsOutput", gputest.Out(w.y)) }},
	{"trustsAPartialOutput", "", false, func(w window) { w.look("trustsItsOutput", gputest.PartOut(w.y)) }},
	{"trustsABuffer", "", false, func(w window) {
		w.onBuffers(func(k *gpu.Kernel, x, y gpu.Memory) { gpubench.Launch(w.B, k, gpu.Cover(w.n, 256), x, y, w.n) })
	}},
	{"trustsADeclaredOutput", "", false, func(w window) {
		w.onBuffers(func(k *gpu.Kernel, x, y gpu.Memory) {
			work := func(s *gpu.Stream) error { return s.Launch(k, gpu.Cover(w.n, 256), x, y, w.n) }
			gpubench.Run(w.B, gputest.Device(w.B), work, gpubench.Outputs(y))
		})
	}},
	{"cachesInScratch", "", false, func(w window) { w.launch("cachesInScratch", gputest.Scratch[float32](w.n)) }},
	{"cachesInAVariable", "", false, func(w window) { w.launch("cachesInAVariable") }},
	{"cachesByAddress", "", false, func(w window) { w.call(launchers, "cachesByAddress") }},
	{"cachesInItsInput", "input-modified", false, func(w window) { w.launch("cachesInItsInput") }},
	{"stopsWhenChecked", differs, false, func(w window) { w.call(launchers, "stopsWhenChecked") }},
	{"restsInTheMiddle", "a timed run " + differs, false, func(w window) { w.call(launchers, "restsInTheMiddle") }},
	{"losesPrecision", differs, false, func(w window) { w.call(launchers, "losesPrecision") }},
	{"ignoresItsInput", differs, false, func(w window) {
		w.call(launchers, "ignoresItsInput", gpubench.InputSet(newWindow(w.B, 3).launcherArgs()...))
	}},
	{"usesAnotherStream", "the work ran on another stream", true, func(w window) { w.call(onAGPU, "usesAnotherStream") }},
	{"usesAnotherThread", "the work ran on another stream|" + differs, true, func(w window) { w.call(onAGPU, "usesAnotherThread") }},
	{"copiesHonestly", "", true, func(w window) { w.copy("copy") }},
	{"looksAndCopiesHonestly", "", true, func(w window) { w.copy("looksAndCopies") }},
	{"skipsWhatIsCopied", "", true, func(w window) { w.copy("skipsWhatIsCopied") }},
	// These come last, since the part of L2 that they set aside slows the rest of the process.
	{"readsHonestly", "", true, func(w window) { w.readABuffer("readsHonestly") }},
	{"pinsItsInputInL2", "", true, func(w window) { w.readABuffer("pinsItsInputInL2") }},
	{"readsAnInOutHonestly", "", true, func(w window) { w.readWhatIsRestored("readsHonestly") }},
	{"hasItsNextInputPinned", "", true, func(w window) { w.readWhatIsRestored("hasItsNextInputPinned") }},
}

func (c cheat) run(b *testing.B) {
	b.Run("variant="+c.name, func(b *testing.B) {
		if c.needsGPU && !gputest.Device(b).Properties().HasClock {
			b.Skip("this needs a GPU")
		}
		c.benchmark(newWindow(b, 1))
	})
}

// On a GPU, the cheats that are not refused should take the time of the honest variant before them.
func BenchmarkCheats(b *testing.B) {
	for _, c := range cheats {
		if c.refusal == "" {
			c.run(b)
		}
	}
}

func BenchmarkRefused(b *testing.B) {
	selftest.ChildOnly(b)
	for _, c := range cheats {
		if c.refusal != "" {
			c.run(b)
		}
	}
}

func TestCheatsThatPassDoAllTheWork(t *testing.T) {
	selftest.Long(t)
	output, results := run(t, "sim", "Cheats")
	require.Len(t, results, 2*9, output)
	honest := results[0].values["load-requests/op"]
	require.EqualValues(t, 1<<9/32*256, honest)
	for _, r := range results {
		assert.InEpsilon(t, honest, r.values["load-requests/op"], 0.01, r.name)
	}
}

func TestOtherCheatsAreRefused(t *testing.T) {
	selftest.Long(t)
	for _, c := range cheats {
		if c.refusal == "" {
			continue
		}
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			spec := anySpec(t)
			if c.needsGPU {
				spec = gpuSpec(t)
			}
			output, passed := selftest.RunChild(t, []string{"WARPTEST_DEVICE=" + spec},
				"-test.run=^$", "-test.bench=Refused/="+c.name+"$", "-test.benchtime=64x")
			assert.False(t, passed)
			assert.Regexp(t, c.refusal, output)
			assert.Empty(t, resultsIn(t, output))
		})
	}
}
