package compare

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warptest/warptest/internal/selftest"
)

func words(table string) (lines []string) {
	for line := range strings.Lines(table) {
		if strings.HasPrefix(line, "Study/") || strings.HasPrefix(line, "geomean") || strings.Contains(line, "│") {
			lines = append(lines, strings.Join(strings.Fields(strings.Replace(line, "-16 ", " ", 1)), " "))
		}
	}
	return lines
}

func TestTablesSayWhatBenchstatSays(t *testing.T) {
	paths := []string{"../gate/testdata/old.txt", "../gate/testdata/same.txt"}
	want, err := exec.Command("go", "tool", "benchstat", "old="+paths[0], "new="+paths[1]).Output()
	require.NoError(t, err)

	c := &comparison{Options: Options{Threshold: 0.02}, sides: []*side{newSide("old", "", nil), newSide("new", "", nil)}, rounds: 9}
	for i, path := range paths {
		require.NoError(t, c.sides[i].results.Add([]byte(selftest.Text(t, path))))
	}
	var got strings.Builder
	require.NoError(t, c.report(&got))
	assert.Len(t, words(got.String()), 2+41+1)
	assert.Equal(t, words(string(want)), words(got.String()))
}
