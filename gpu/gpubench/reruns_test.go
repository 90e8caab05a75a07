package gpubench_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warptest/warptest/gpu"
	"github.com/warptest/warptest/gpu/gpubench"
	"github.com/warptest/warptest/gpu/gputest"
	"github.com/warptest/warptest/internal/selftest"
)

func filled(value int32) []int32 { return slices.Repeat([]int32{value}, n) }

func twice(b *testing.B, data any, options ...any) {
	gpubench.Launch(b, kernel(b, "twice"), gpu.Cover(n, 256), append(options, data, n)...)
}

// withBuffer passes a buffer that is filled with value, and returns what is in it afterwards.
func withBuffer(b *testing.B, value int32, use func(*gpu.Buffer[int32])) []int32 {
	data := filled(value)
	buffer, err := gpu.AllocFrom(gputest.Device(b), data)
	require.NoError(b, err)
	defer buffer.Free()
	use(buffer)
	require.NoError(b, buffer.Download(data))
	return data
}

// These are honest, and check for themselves what the runs have left.
var honestReruns = map[string]func(*testing.B){
	"sets": func(b *testing.B) {
		first, second, third := filled(1), filled(2), filled(3)
		twice(b, gputest.InOut(first), gpubench.InputSet(gputest.InOut(second), n), gpubench.InputSet(gputest.InOut(third), n))
		require.Equal(b, [][]int32{filled(2), filled(4), filled(6)}, [][]int32{first, second, third})
	},
	"pitchedSets": func(b *testing.B) {
		args := func(value int32, out []int32) []any {
			return []any{gputest.Pitched(128, filled(value)), gputest.Pitched(128, gputest.Out(out)), gpu.Pitch[int32](128)}
		}
		first, second := filled(0), filled(0)
		gpubench.Launch(b, kernel(b, "copyRows"), gpu.Cover(n, 128), append(args(5, first), gpubench.InputSet(args(-1, second)...))...)
		require.Equal(b, [][]int32{filled(5), filled(-1)}, [][]int32{first, second})
	},
	"offset": func(b *testing.B) {
		data := filled(1)
		twice(b, gputest.Offset(1, gputest.InOut(data)))
		require.Equal(b, filled(2), data)
	},
	"inputIsOutput": func(b *testing.B) {
		data := filled(1)
		gpubench.Launch(b, kernel(b, "negate"), gpu.Cover(n, 256), data, gputest.Out(data))
		require.Equal(b, filled(-1), data)
	},
	"variable": func(b *testing.B) {
		out := make([]int32, 1)
		gpubench.Launch(b, gputest.Kernel(b, "testdata/variables.cu", "usesThemAll"), gpu.Cover(1, 1), gputest.Out(out), 1)
		require.Equal(b, []int32{106}, out)
	},
	"buffer": func(b *testing.B) {
		require.Equal(b, filled(2), withBuffer(b, 1, func(data *gpu.Buffer[int32]) { twice(b, data) }))
	},
	"prepareComesLast": func(b *testing.B) {
		runs := int32(0)
		got := withBuffer(b, 0, func(data *gpu.Buffer[int32]) {
			twice(b, data, gpubench.Prepare(func(*gpu.Stream) error {
				runs++
				return data.Upload(filled(runs))
			}))
		})
		require.Equal(b, filled(2*runs), got)
	},
	// The large output is poisoned first, so the flag would lose its value if the work did not wait for the poison.
	"hostWritesAnOutput": func(b *testing.B) {
		d, size := gputest.Device(b), n
		if d.Properties().HasNativeSpeed {
			size = 1 << 28
		}
		large, largeErr := gpu.Alloc[byte](d, size)
		flag, flagErr := gpu.AllocPinned[int32](d, 1)
		require.NoError(b, cmp.Or(largeErr, flagErr))
		gpubench.Run(b, d, func(s *gpu.Stream) error {
			flag.Host()[0] = 7
			return s.Fill(large, 1)
		}, gpubench.Outputs(large, flag))
		require.Equal(b, []int32{7}, flag.Host())
		require.NoError(b, cmp.Or(large.Free(), flag.Free()))
	},
	"unchanged": func(b *testing.B) { withBuffer(b, 0, func(data *gpu.Buffer[int32]) { twice(b, data) }) },
}

var badReruns = map[string]func(*testing.B){
	"shorterSet": func(b *testing.B) {
		twice(b, gputest.InOut(filled(1)), gpubench.InputSet(gputest.InOut(filled(1)[1:]), n-1))
	},
	"sharedOutput": func(b *testing.B) {
		data := filled(1)
		twice(b, gputest.InOut(data), gpubench.InputSet(gputest.InOut(data), n))
	},
	"tooFewArguments": func(b *testing.B) { twice(b, gputest.InOut(filled(1)), gpubench.InputSet(gputest.InOut(filled(1)))) },
	"nilOutput":       func(b *testing.B) { twice(b, gputest.InOut(filled(1)), gpubench.Outputs(nil)) },
	"setForRun": func(b *testing.B) {
		gpubench.Run(b, gputest.Device(b), func(*gpu.Stream) error { return nil }, gpubench.InputSet())
	},
	"lastWordStops": func(b *testing.B) {
		withBuffer(b, 0, func(data *gpu.Buffer[int32]) {
			length := n
			gpubench.Run(b, gputest.Device(b), func(s *gpu.Stream) error {
				err := cmp.Or(s.Fill(data.Slice(1, length), 1), s.Fill(data.Slice(0, 1), 1))
				length = n - 1
				return err
			}, gpubench.Outputs(data.Slice(1, n)))
		})
	},
}

func BenchmarkReruns(b *testing.B) {
	selftest.ChildOnly(b)
	for kind, all := range map[string]map[string]func(*testing.B){"honest": honestReruns, "bad": badReruns} {
		for name, benchmark := range all {
			b.Run(kind+"/"+name, benchmark)
		}
	}
}

func TestEveryRunStartsAsTheFirstDid(t *testing.T) {
	output, results := run(t, anySpec(t), "Reruns/honest")
	assert.Len(t, results, 2*len(honestReruns), output)
	assert.NotContains(t, output, "FAIL")
	assert.Equal(t, 2, strings.Count(output, "the first run changed none of its buffers"), output)
}

func TestStateThatIsCarriedOnGetsAWarning(t *testing.T) {
	output, _ := first(t, anySpec(t), "Child/varies")
	assert.Contains(t, output, "the kernel changes the variable launches, which OutputVaries leaves as it is")
}

func TestBadSetsAndOutputsAreRefused(t *testing.T) {
	output, results := run(t, anySpec(t), "Reruns/bad")
	assert.Empty(t, results)
	for _, want := range []string{
		"argument 1 differs between the input sets in its role, type or length",
		"argument 1 (data) of one input set overlaps argument 1 (data) of another",
		"input set 2: kernel twice (testdata/twice.cu:1) takes 2 arguments and was given 1",
		"the buffer is nil",
		"InputSet is only for Launch",
		"buffer 1 of gpubench.Outputs: the last element",
	} {
		assert.Contains(t, output, want)
	}
}
