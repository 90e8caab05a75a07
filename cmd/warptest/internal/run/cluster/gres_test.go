package cluster

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEveryJobAsksForAGPU(t *testing.T) {
	for given, added := range map[string]string{
		"":                             " --gres=gpu:1",
		"--gres-flags=enforce-binding": " --gres=gpu:1",
		"--gres-flags disable-binding": " --gres=gpu:1",
		"--gpu-bind=closest -p gpu":    " --gres=gpu:1",
		"--gres=tmpfs:10G":             " --gres=tmpfs:10G,gpu:1",
		"--gres gpufs:1":               " --gres=gpufs:1,gpu:1",
		"--tres-per-task=cpu=4":        " --gres=gpu:1",
		"--gres=gpu":                   "",
		"--gres gpu:a100:2":            "",
		"--gres=tmpfs:10G,shard:1":     "",
		"--gres=none":                  "",
		"--tres-per-task=gres/gpu=1":   "",
		"--gpus-per-node 2":            "",
		"--gpus=1":                     "",
		"-G1":                          "",
	} {
		assert.Equal(t, strings.Fields(given+added), withGPU(strings.Fields(given)), given)
	}
}
