package gpubench

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/warptest/warptest/gpu"
)

func TestTheGateGivesUpWellBeforeADisplaysWatchdog(t *testing.T) {
	const watchdog = 2 * time.Second
	assert.LessOrEqual(t, gatePatience(gpu.Properties{HasWatchdog: true}), watchdog/2)
}
