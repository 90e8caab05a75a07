package vector_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warptest/warptest/gpu"
	"github.com/warptest/warptest/gpu/gputest"
	"github.com/warptest/warptest/kernels/vector"
)

func forEachVariant(t *testing.T, test func(*testing.T, *vector.Adder)) {
	for _, variant := range vector.Variants {
		t.Run(fmt.Sprint("variant=", variant), func(t *testing.T) {
			adder, err := vector.Load(gputest.Device(t), variant)
			require.NoError(t, err)
			test(t, adder)
		})
	}
}

func ramp(n int, step float32) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(i) * step
	}
	return values
}

func TestEdgeSizes(t *testing.T) {
	forEachVariant(t, func(t *testing.T, adder *vector.Adder) {
		for _, n := range append(gputest.EdgeSizes(256), 1023, 1024, 1025, 4099) {
			t.Run(fmt.Sprint("n=", n), func(t *testing.T) {
				a, b, got := gputest.Random[float32](t, n), gputest.Random[float32](t, n), make([]float32, n)
				kernel, config := adder.Plan(n)
				gputest.Launch(t, kernel, config, a, b, gputest.Out(got), n)
				gputest.Close(t, vector.Reference(make([]float32, n), a, b), got, gputest.Exact())
			})
		}
	})
}

func TestReferenceCases(t *testing.T) {
	thousandths := gputest.Random[float32](t, 2<<14, gputest.Range(0, 1<<16))
	for i, value := range thousandths {
		thousandths[i] = float32(int(value)) / 1000
	}
	x, y := thousandths[:1<<14], thousandths[1<<14:]
	cases := map[string]struct{ a, b, want []float32 }{
		"a million, i plus 2i": {ramp(1e6, 1), ramp(1e6, 2), ramp(1e6, 3)},
		"thousandths":          {x, y, vector.Reference(make([]float32, len(x)), x, y)},
		"empty":                {},
	}
	forEachVariant(t, func(t *testing.T, adder *vector.Adder) {
		for name, c := range cases {
			t.Run(name, func(t *testing.T) {
				got, err := adder.Add(c.a, c.b)
				require.NoError(t, err)
				gputest.Close(t, c.want, got, gputest.Exact())
			})
		}
	})
}

func TestAnyAlignment(t *testing.T) {
	const n = 2500
	forEachVariant(t, func(t *testing.T, adder *vector.Adder) {
		values := gputest.Random[float32](t, n+3)
		in, err := gpu.AllocFrom(gputest.Device(t), values)
		require.NoError(t, err)
		defer in.Free()
		for _, offsets := range [][2]int{{0, 1}, {1, 1}, {2, 0}, {3, 2}} {
			a, b, got := offsets[0], offsets[1], make([]float32, n)
			kernel, config := adder.Plan(n)
			gputest.Launch(t, kernel, config, in.Slice(a, a+n), in.Slice(b, b+n), gputest.Out(got), n)
			gputest.Close(t, vector.Reference(make([]float32, n), values[a:], values[b:]), got, gputest.Exact())
		}
	})
}

// Fast keeps this kernel for arrays too long to test here, so it is launched by name, with a short reach.
func TestFetchingAheadAtAnySizeAndOffset(t *testing.T) {
	ahead := gputest.Kernel(t, "add.cu", "vectorAddAhead<4>")
	for _, n := range []int{0, 1, 2047, 2048, 2049, 10007} {
		values := gputest.Random[float32](t, n+1)
		in, err := gpu.AllocFrom(gputest.Device(t), values)
		require.NoError(t, err)
		for offset := range 2 {
			got := make([]float32, n)
			gputest.Launch(t, ahead, gpu.Cover((n+3)/4, 256), in.Slice(offset, offset+n), in.Slice(0, n), gputest.Out(got), n)
			gputest.Close(t, vector.Reference(make([]float32, n), values[offset:], values), got, gputest.Exact())
		}
		require.NoError(t, in.Free())
	}
}

func TestBadInput(t *testing.T) {
	_, err := vector.Load(gputest.Device(t), "slow")
	require.ErrorContains(t, err, `no variant "slow"; use one of ["guarded" "sumArrays" "fast"]`)

	adder, err := vector.Load(gputest.Device(t), vector.Guarded)
	require.NoError(t, err)
	_, err = adder.Add(make([]float32, 2), make([]float32, 3))
	assert.ErrorContains(t, err, "arrays of 2 and 3 elements")
}
