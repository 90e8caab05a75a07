package figures

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWording(t *testing.T) {
	for want, got := range map[string]string{
		"0": Number(0), "4.50": Number(4.5), "0.0123": Number(0.01234), "-123,457": Number(-123456.7), "1,000": Number(1000),
		"992 ns": Duration(992), "61.1 ms": Duration(61_123_000), "4,000 s": Duration(4e12), "128 MiB": Bytes(1 << 27),
		"ns::k<16, 1>":             KernelName("void ns::k<(unsigned int)16, (bool)1>(void (*)(int), float*)"),
		"(anonymous namespace)::k": KernelName("(anonymous namespace)::k()"),
		"k<unsigned_int,2>":        Word("k<unsigned int, 2>"),
		"a [0m  b\n":               Table("", [][]string{{"a\x1b[0m", "b"}}),
	} {
		assert.Equal(t, want, got)
	}
}
