package source

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCachedBuildsOncePerKey(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("WARPTEST_CACHE", dir)
	var builds atomic.Int32
	build := func(_, output string) error {
		builds.Add(1)
		return os.WriteFile(output, []byte("built"), 0o600)
	}
	_, err := Cached([]string{"a", "b"}, ".x", func(string, string) error { return errors.New("refused") })
	require.EqualError(t, err, "refused")

	var group sync.WaitGroup
	for range 8 {
		for _, key := range [][]string{{"a", "b"}, {"ab"}} {
			group.Go(func() {
				_, err := Cached(key, ".x", build)
				assert.NoError(t, err)
			})
		}
	}
	group.Wait()
	assert.EqualValues(t, 2, builds.Load())
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, entries, 2, "no lock or temporary file is left")

	t.Setenv("WARPTEST_CACHE", filepath.Join(dir, entries[0].Name()))
	_, err = Cached(nil, ".x", build)
	assert.ErrorContains(t, err, "set WARPTEST_CACHE to a writable folder")
}

func TestMissingCompilers(t *testing.T) {
	t.Setenv("WARPTEST_NVCC", "/absent/nvcc")
	_, err := FindNVCC()
	require.ErrorContains(t, err, "WARPTEST_NVCC=/absent/nvcc is not a program")

	t.Setenv("PATH", t.TempDir())
	t.Setenv("WARPTEST_GXX", "")
	_, err = FindGXX()
	assert.ErrorContains(t, err, "the simulator needs g++ and none is on the PATH; install it")
}
