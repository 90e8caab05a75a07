package inventory

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warptest/warptest/internal/backend"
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

// A meteredCard answers only what describeEnergyCounters asks.
type meteredCard struct {
	backend.Device
	spec string
	err  error
}

func (c meteredCard) Properties() backend.Properties { return backend.Properties{Spec: c.spec} }

func (c meteredCard) EnergyCounter() (func() (float64, error), error) { return nil, c.err }

func TestOnlyCardsThatCountEnergyAreNamed(t *testing.T) {
	old := meteredCard{spec: "gpu:1", err: errors.New("this device does not count its energy")}
	found, err := describeEnergyCounters([]backend.Device{meteredCard{spec: "gpu:0"}, old})
	require.NoError(t, err)
	assert.Equal(t, "reads the energy of gpu:0", found)

	_, err = describeEnergyCounters([]backend.Device{old})
	assert.Equal(t, old.err, err)
}
