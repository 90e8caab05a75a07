package choice

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warptest/warptest/internal/backend"
	"github.com/warptest/warptest/internal/sys/obstacle"
)

type takenCard struct{ backend.Device }

func (takenCard) Properties() backend.Properties { return backend.Properties{Spec: "gpu:1"} }
func (takenCard) Start() error                   { return backend.ErrBusy }

func TestTheWaitForACardEnds(t *testing.T) {
	err := start(takenCard{}, time.Millisecond)
	require.ErrorContains(t, err, "cannot open gpu:1 after 1ms: it is in exclusive mode and another process has it; nvidia-smi")
	assert.True(t, obstacle.Is(err))
}
