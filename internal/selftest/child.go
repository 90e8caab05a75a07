// Package selftest helps warptest's own tests run in processes and folders of their own.
package selftest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

const childVariable = "WARPTEST_SELFTEST_CHILD"

// ChildOnly skips a test or benchmark that exists for [RunChild] to run.
func ChildOnly(tb testing.TB) {
	if os.Getenv(childVariable) == "" {
		tb.Skip("another test runs this in a process of its own")
	}
}

// Child returns a command that runs this test binary again, with more in its environment.
func Child(tb testing.TB, env []string, args ...string) *exec.Cmd {
	self, err := os.Executable()
	require.NoError(tb, err)
	command := exec.Command(self, args...)
	command.Env = append(append(os.Environ(), childVariable+"=1"), env...)
	return command
}

// RunChild runs [Child], and returns its output and whether it passed.
func RunChild(tb testing.TB, env []string, args ...string) (output string, passed bool) {
	text, err := Child(tb, env, args...).CombinedOutput()
	return string(text), err == nil
}

// WriteFiles writes files into a new temporary folder, which it returns.
func WriteFiles(tb testing.TB, files map[string]string) string {
	dir := tb.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		require.NoError(tb, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(tb, os.WriteFile(path, []byte(text), 0o600))
	}
	return dir
}
