package gputest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/warptest/warptest/gpu"
	"github.com/warptest/warptest/internal/harness"
)

// Kernel compiles the file at path and returns the kernel with the given name,
// as [gpu.Module.Kernel] takes it. It stops the test if it cannot.
//
// Each call loads a module of its own, so parallel tests share no variables.
// For a second kernel that shares them, ask the first one's Module.
func Kernel(tb testing.TB, path, name string, options ...gpu.LoadOption) *gpu.Kernel {
	tb.Helper()
	module, err := Device(tb).Load(path, append(slices.Clip(options), gpu.Instantiate(name))...)
	harness.Must(tb, err)
	k, err := module.Kernel(name)
	harness.Must(tb, err)
	for _, file := range module.Files() {
		if isUntracked(file) {
			warnOnce(file)
		}
	}
	return k
}

var warned sync.Map

func warnOnce(file string) {
	if _, again := warned.LoadOrStore(file, nil); !again {
		fmt.Printf("warptest warns that %s is outside this module, so `go test` may answer (cached) after it changes; use -count=1\n", file)
	}
}

// moduleRoot is empty where a test binary runs away from its source.
var moduleRoot = sync.OnceValue(func() string {
	dir, err := os.Getwd()
	for ; err == nil && dir != "/"; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	return ""
})

func isUntracked(file string) bool {
	path, err := filepath.Abs(file)
	// A test makes the files in its temporary folders itself.
	return err == nil && moduleRoot() != "" && !within(moduleRoot(), path) && !isTestTemp(path)
}

func within(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

func isTestTemp(path string) bool {
	return within(os.TempDir(), path) && !within(os.TempDir(), moduleRoot())
}
