package gputest

import (
	"math/big"
	"slices"
)

// EdgeSizes returns, in order, the lengths at which a kernel with the given
// block size usually breaks: 0, 1, either side of a warp, of one block and of
// two, and primes of a few and of many blocks.
func EdgeSizes(block int) []int {
	const warp = 32
	block = max(block, 1)
	sizes := []int{0, 1, primeAfter(5 * block), primeAfter(40 * block)}
	for _, edge := range []int{warp, block, 2 * block} {
		sizes = append(sizes, edge-1, edge, edge+1)
	}
	slices.Sort(sizes)
	return slices.Compact(sizes)
}

func primeAfter(n int) int {
	for n++; !big.NewInt(int64(n)).ProbablyPrime(0); {
		n++
	}
	return n
}
