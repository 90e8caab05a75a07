package results

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/warptest/warptest/internal/selftest"
)

const plain = `gpu: Card
timer: cupti
pkg: example.com/p
BenchmarkA/n=1-8   	 100	 4700 ns/op	 0 idle-ns/op
BenchmarkA/n=1-8   	 100	 4800 ns/op	 5 idle-ns/op
PASS
`

func parse(t *testing.T, text string) *Set {
	s := &Set{Name: "f"}
	require.NoError(t, s.Add([]byte(text)))
	return s
}

func utf16(t *testing.T, order unicode.Endianness) string {
	text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(plain, "\n", "\r\n"))
	require.NoError(t, err)
	return text
}

// asJSON splits each line in two events, as go test -json does a result, with another package's in between.
func asJSON(t *testing.T) string {
	var text strings.Builder
	for line := range strings.Lines(plain) {
		for _, event := range [][2]string{{"p", line[:len(line)/2]}, {"q", "noise 1 2\n"}, {"p", line[len(line)/2:]}} {
			require.NoError(t, json.NewEncoder(&text).Encode(map[string]string{"Action": "output", "Package": event[0], "Output": event[1]}))
		}
	}
	return "go: downloading something\n" + text.String()
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for name, text := range map[string]string{
		"plain":       plain,
		"CRLF":        strings.ReplaceAll(plain, "\n", "\r\n"),
		"BOM":         "\ufeff" + plain,
		"PowerShell":  utf16(t, unicode.LittleEndian),
		"big-endian":  utf16(t, unicode.BigEndian),
		"JSON":        asJSON(t),
		"CI log":      "2026-01-02T03:04:05.678Z " + strings.ReplaceAll(plain, "\n", "\n2026-01-02T03:04:05.678Z \x1b[32m"),
		"verbose":     "=== RUN   TestX\n--- PASS: TestX (0.00s)\nnote: Benchmarks follow\nBenchmarkA\nBenchmarkA/n=1\n" + plain,
		"printing":    strings.ReplaceAll(plain, "-8   \t", "-8   \tHello there\nand 2 more\n"),
		"indented":    strings.ReplaceAll(plain, "Benchmark", "    Benchmark"),
		"a long line": strings.Repeat("x", 1<<17) + "\n" + plain,
	} {
		t.Run(name, func(t *testing.T) {
			s := parse(t, text)
			assert.Empty(t, s.Damage)
			assert.Empty(t, s.Failures)
			require.Len(t, s.Benchmarks, 1)
			b := s.Benchmarks[0]
			assert.Equal(t, Key{"Card", "example.com/p", "A/n=1-8"}, b.Key)
			assert.Equal(t, "cupti", b.Mode())
			assert.InDeltaSlice(t, []float64{4700e-9, 4800e-9}, b.Values[Time], 1e-15)
			assert.Len(t, b.Values["idle-sec/op"], 2)
		})
	}
}

func TestDamageAndFailuresAreKept(t *testing.T) {
	s := parse(t, plain+"BenchmarkB-8 1 NaN ns/op\nBenchmarkC-8 \t--- FAIL: BenchmarkC\n--- BENCH: BenchmarkA/n=1-8\n    a_test.go:3: warning: shaky\nBenchmarkD-8 100 47")
	require.Len(t, s.Damage, 2)
	assert.Contains(t, s.Damage[0], "f:7: B-8 has a figure that is not finite")
	assert.Contains(t, s.Damage[1], `f:11: missing units: "BenchmarkD-8 100 47"`)
	assert.Equal(t, []string{"--- FAIL: BenchmarkC"}, s.Failures)
	assert.Equal(t, map[string][]string{"A/n=1-8": {"shaky"}}, s.Warnings)

	assert.Contains(t, parse(t, plain+"BenchmarkA/n=1-8 100 4900 ns/o").Damage[0], "ends in the middle of a result")
}

func TestFilesWithNoResults(t *testing.T) {
	dir := selftest.WriteFiles(t, map[string]string{"empty": "", "failed": "FAIL\tp [build failed]\n"})
	for name, want := range map[string]string{"empty": "has no line that starts with Benchmark", "failed": "its run failed (FAIL", "absent": "no such file"} {
		_, err := ReadFile(filepath.Join(dir, name))
		assert.ErrorContains(t, err, want)
	}
}

func TestMatchAcrossGOMAXPROCS(t *testing.T) {
	set := func(names string) *Set {
		return parse(t, strings.ReplaceAll("\n"+names+"\n", " ", " 1 1 ns/op\nBenchmark"))
	}
	for _, c := range [][3]string{
		{"x A-8 B-8 ", "x A-16 B-16 ", "A B"},
		{"x A B ", "x A-16 B-16 ", "A B"},
		{"x size-1024 ", "x size-1024-8 ", "size-1024"},
		{"x A A-2 ", "x A A-2 ", "A A-2"},
	} {
		var names []string
		for _, pair := range Match(set(c[0]), set(c[1])) {
			assert.True(t, pair.Old != nil && pair.New != nil, "%s in %q", pair.Name, c)
			names = append(names, pair.Name)
		}
		assert.Equal(t, c[2], strings.Join(names, " "))
	}
}

func FuzzAdd(f *testing.F) {
	selftest.AddSeeds(f, selftest.InCheckout(f, "benchmarks/results/*.txt"))
	f.Add([]byte(`{"Action":"output","Package":"p","Output":"BenchmarkA-2 1 5 ns/op\n"}` + "\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if s := (&Set{}); s.Add(data) == nil {
			require.Len(t, Match(s, s), len(s.Benchmarks))
		}
	})
}
