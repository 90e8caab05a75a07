package gpubench_test

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warptest/warptest/gpu"
	"github.com/warptest/warptest/gpu/gpubench"
	"github.com/warptest/warptest/gpu/gputest"
	"github.com/warptest/warptest/internal/selftest"
)

func BenchmarkChildTellsWhen(b *testing.B) {
	selftest.ChildOnly(b)
	d := gputest.Device(b)
	buffer, err := gpu.Alloc[byte](d, 1)
	require.NoError(b, err)
	defer buffer.Free()
	var first, last int64
	gpubench.Run(b, d, func(s *gpu.Stream) error {
		if last = time.Now().UnixNano(); first == 0 {
			first = last
		}
		return s.Fill(buffer, 0)
	})
	fmt.Println("timed from", first, "to", last)
}

func TestOtherProcessesWaitForATiming(t *testing.T) {
	gpuSpec(t)
	k := gputest.Kernel(t, "testdata/twice.cu", "twice")
	child := selftest.Child(t, nil, "-test.run=^$", "-test.bench=ChildTellsWhen", "-test.benchtime=300ms")
	output := make(chan []byte, 1)
	go func() {
		text, _ := child.CombinedOutput()
		output <- text
	}()
	var launched []int64
	for len(output) == 0 {
		require.NoError(t, k.Run(gpu.Cover(1, 1), nil, 0))
		launched = append(launched, time.Now().UnixNano())
	}
	text := <-output
	match := regexp.MustCompile(`timed from (\d+) to (\d+)`).FindSubmatch(text)
	require.NotNil(t, match, "%s", text)
	from, _ := strconv.ParseInt(string(match[1]), 10, 64)
	to, _ := strconv.ParseInt(string(match[2]), 10, 64)
	during := slices.DeleteFunc(slices.Clone(launched), func(at int64) bool { return at < from || at > to })
	assert.LessOrEqual(t, len(during), 1, "only the one that ended just before may be noted late")
	assert.Less(t, launched[0], from)
}
