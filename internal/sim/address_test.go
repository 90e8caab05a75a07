package sim_test

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/warptest/warptest/gpu"
	"github.com/warptest/warptest/gpu/gputest"
)

// Go's heap can lie anywhere, and so also a few gigabytes from a buffer's address.
func TestAHostPointerAmongDeviceAddressesIsNoFarIndex(t *testing.T) {
	gputest.UseSimulator(t)
	buffer, err := gpu.AllocFrom(gputest.Device(t), []int32{0})
	require.NoError(t, err)
	defer buffer.Free()
	const size = 4096
	at := uintptr(buffer.Ptr()) + 3<<30
	_, _, failure := unix.Syscall6(unix.SYS_MMAP, at, size, unix.PROT_READ, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_FIXED_NOREPLACE, ^uintptr(0), 0)
	require.Zero(t, failure)
	defer func() { _, _, _ = unix.Syscall(unix.SYS_MUNMAP, at, size, 0) }()

	const text = "__global__ void k(int* out, const int* in) { *out = *in; }"
	k := gputest.Kernel(t, "k.cu", "k", gpu.FS(fstest.MapFS{"k.cu": {Data: []byte(text)}}))
	findings := gputest.Findings(t, k, gpu.Cover(1, 1), buffer, gpu.Ptr(at))
	require.Len(t, findings, 1)
	assert.Contains(t, findings[0].What, "a pointer that is not to device memory")
}
