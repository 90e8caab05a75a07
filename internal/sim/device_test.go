package sim_test

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warptest/warptest/gpu"
	"github.com/warptest/warptest/internal/selftest"
)

func TestChildSeesAContainersLimit(t *testing.T) {
	selftest.ChildOnly(t)
	limits := selftest.WriteFiles(t, map[string]string{"job/memory.max": "1073741824\n", "job/step/memory.max": "max\n"})
	proc := selftest.WriteFiles(t, map[string]string{
		"self/cgroup":    "0::/job/step\n",
		"self/mountinfo": "30 20 0:26 / " + limits + " rw - cgroup2 cgroup2 rw\n",
	})
	require.NoError(t, syscall.Mount(proc, "/proc", "", syscall.MS_BIND, ""))
	d, err := gpu.Open("sim")
	require.NoError(t, err)
	assert.EqualValues(t, 256<<20, d.Properties().MemoryBytes)
	_, err = gpu.Alloc[byte](d, 300<<20)
	assert.ErrorContains(t, err, "CUDA_ERROR_OUT_OF_MEMORY")
}

func TestMemoryFollowsTheCgroupsLimit(t *testing.T) {
	selftest.RunWithOwnMounts(t, "ChildSeesAContainersLimit")
}
