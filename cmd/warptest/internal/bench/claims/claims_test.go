package claims

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warptest/warptest/cmd/warptest/internal/bench/results"
	"github.com/warptest/warptest/internal/selftest"
)

func TestVerdicts(t *testing.T) {
	var text string
	for i := range 6 {
		for variant, time := range map[string]int{"a": 1000 + i, "alike": 1010 + i, "b": 2000 + i, "c": 3000 + i, "noisy": 600 + 200*i} {
			text += fmt.Sprintf("BenchmarkK/n=1/variant=%s-8 1 %d ns/op\n", variant, time)
		}
	}
	set := &results.Set{}
	require.NoError(t, set.Add([]byte(text)))
	for _, c := range []struct {
		variants []string
		inOrder  bool
		want     string
	}{
		{[]string{"a", "c", "b"}, false, "true 2.00× a 1.00 µs, b 2.00 µs"},
		{[]string{"a", "b", "c"}, true, "true 1.50× b 2.00 µs, c 3.00 µs"},
		{[]string{"a", "c", "b"}, true, "false 0.67× c 3.00 µs, b 2.00 µs"},
		{[]string{"a", "alike"}, false, "false 1.01× a 1.00 µs, alike 1.01 µs"},
		{[]string{"a", "b", "noisy"}, false, "unclear 1.10× a 1.00 µs, noisy 1.10 µs"},
		{[]string{"a", "absent"}, false, "not run  absent gave no time"},
	} {
		claim := Claim{Case: "K/n=1", Faster: "variant=" + c.variants[0], InOrder: c.inOrder}
		for _, rival := range c.variants[1:] {
			claim.Than = append(claim.Than, "variant="+rival)
		}
		v := (&File{Claims: []Claim{claim}}).Judge(set, 0.02)[0]
		assert.Equal(t, c.want, fmt.Sprintf("%s %s %s", v.Answer, v.Ratio, v.Evidence))
	}
}

func TestBadFiles(t *testing.T) {
	for text, want := range map[string]string{
		`{"format": 2}`:                            `its "format" is 2`,
		`{"format": 1}`:                            `it has no "claims"`,
		`{"format": 1} {}`:                         `more after its closing brace`,
		`{"format": 1, "claim": []}`:               `unknown field "claim"`,
		`{"format": 1, "claims": [{"text": "x"}]}`: `claim 1 needs`,
		`{"format": 1, "tables": [{}]}`:            `table 1 needs`,
	} {
		_, err := parse([]byte(text))
		assert.ErrorContains(t, err, want)
	}
}

func TestTheRecordingCoversTheCatalogsClaims(t *testing.T) {
	f, err := Read(selftest.InCheckout(t, "benchmarks/claims.json"))
	require.NoError(t, err)
	recorded, isRecorded, err := f.Times(&results.Set{})
	require.NoError(t, err)
	assert.True(t, isRecorded)
	for _, v := range f.Judge(recorded, 0.02) {
		assert.NotEqual(t, NotRun, v.Answer, v.Text)
	}
	for _, table := range f.Tables {
		for _, name := range table.Benchmarks(false) {
			assert.GreaterOrEqual(t, recorded.Named(name).Samples(), 6, name)
		}
	}
}
