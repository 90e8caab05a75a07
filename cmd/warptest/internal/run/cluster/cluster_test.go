package cluster

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warptest/warptest/internal/selftest"
)

func TestMatching(t *testing.T) {
	for pattern, want := range map[string]string{"": "A B C", "B/n=1": "B", "A/x|C/(y|B)": "A C", "(A|B)/C": "A B", `[/A]|B\/`: "A", "^$": ""} {
		got, err := matching([]string{"A", "B", "C"}, pattern)
		require.NoError(t, err)
		assert.Equal(t, want, strings.Join(got, " "), pattern)
	}
}

func TestResultsAreMergedByCard(t *testing.T) {
	const first, second, third = "gpu: NVIDIA H100\nBenchmarkA 1 1 ns/op\n", "gpu: ../A 100\nBenchmarkB 1 2 ns/op\n", "gpu: NVIDIA H100\nBenchmarkC 1 3 ns/op\n"
	dir := selftest.WriteFiles(t, map[string]string{
		"warptest-jobs/plan.json": `{"format": 1, "jobs": [{"benchmark": "A"}, {"benchmark": "B"}, {"benchmark": "C"}, {"benchmark": "D"}]}`,
		"warptest-jobs/0.txt":     first, "warptest-jobs/0.passed": "",
		"warptest-jobs/1.txt": second, "warptest-jobs/1.passed": "",
		"warptest-jobs/2.txt": third, "warptest-jobs/2.failed": "",
		"warptest-jobs/3.txt": first, "warptest-jobs/3.slurm": "DUE TO TIME LIMIT\n",
	})
	var out strings.Builder
	require.ErrorContains(t, Collect(dir, &out), "1 of 4 jobs have not finished")
	assert.Contains(t, out.String(), "FAIL\tC\nDUE TO TIME LIMIT\n????\tD has not finished\n")
	assert.Equal(t, first+third, selftest.Text(t, filepath.Join(dir, "results-nvidia-h100.txt")))
	assert.Equal(t, second, selftest.Text(t, filepath.Join(dir, "results-a-100.txt")))
}
