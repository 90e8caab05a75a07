package sim

import (
	"fmt"
	"math"
	"regexp"

	"github.com/warptest/warptest/internal/backend"
	"github.com/warptest/warptest/internal/source"
)

// maxThreads would take about ten minutes.
const maxThreads = 1 << 33

// narrowIndex matches blockIdx.x * blockDim.x with no cast or wide factor in front.
var narrowIndex = regexp.MustCompile(
	`(?:^|[=+(\[,])\s*(?:blockIdx\.x\s*\*\s*blockDim\.x|blockDim\.x\s*\*\s*blockIdx\.x)`)

var signedVariable = regexp.MustCompile(`^\s*(?:const\s+)?(?:int|int32_t)\s`)

// checkSize judges a launch that is too large to find out about by running it.
func (l *launch) checkSize() *backend.Finding {
	if finding := l.checkIndexWidth(); finding != nil && !l.allows(finding) {
		return finding
	}
	threads := 1.0
	for axis := range 3 {
		threads *= float64(l.Grid[axis]) * float64(l.Block[axis])
	}
	if threads > maxThreads {
		return l.finding(backend.Unsupported,
			fmt.Sprintf("the simulator cannot run a launch of %.3g threads; its limit is %.3g", threads, float64(maxThreads)),
			"use a smaller size where gputest.FullSize is false")
	}
	return nil
}

func (l *launch) checkIndexWidth() *backend.Finding {
	last := l.Grid[0]*l.Block[0] - 1
	if last <= math.MaxInt32 {
		return nil
	}
	code := l.module.image.Source.Rewritten(source.OnlyCode)
	for number := l.Declaration.Line; number <= l.Declaration.EndLine; number++ {
		line := code.Line(l.Declaration.File, number)
		if narrowIndex.MatchString(line) && (last > math.MaxUint32 || signedVariable.MatchString(line)) {
			finding := l.finding(backend.Overflow,
				fmt.Sprintf("the last thread's index, %d, does not fit in the 32 bits it is computed in", last),
				"widen before multiplying: size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x")
			finding.Line = number
			finding.Details = []string{fmt.Sprintf("%d blocks of %d threads", l.Grid[0], l.Block[0])}
			return finding
		}
	}
	return nil
}
