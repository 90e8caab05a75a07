package inventory

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCounterPermission(t *testing.T) {
	const restricted = "ResmanDebugLevel: 4294967295\nRmProfilingAdminOnly: 1\n"
	_, err := judgeCounters(restricted, false)
	require.ErrorContains(t, err, "NVreg_RestrictProfilingToAdminUsers=0")
	_, err = judgeCounters(restricted, true)
	require.NoError(t, err)
	verdict, _ := judgeCounters("RmProfilingAdminOnly: 0\n", false)
	assert.Equal(t, "open to every user", verdict)
	verdict, _ = judgeCounters("", true)
	assert.Contains(t, verdict, "does not say")
}
