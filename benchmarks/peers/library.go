package peers

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/ebitengine/purego"
	"github.com/google/renameio/v2"

	"github.com/warptest/warptest/gpu"
)

//go:embed *.cu
var sources embed.FS

// ErrUnavailable is in the error when this machine lacks a GPU, or the part of the toolkit that a peer needs.
var ErrUnavailable = errors.New("NVIDIA's library is not available")

// A library is one of the .cu files, built and loaded for one card.
type library struct {
	name    string
	handle  uintptr
	ordinal uintptr
}

var libraries sync.Map // by file and device, of func() (*library, error)

func load(d *gpu.Device, file string, flags ...string) (*library, error) {
	card := d.Properties()
	get, _ := libraries.LoadOrStore(file+card.Spec, sync.OnceValues(func() (*library, error) {
		ordinal, err := strconv.Atoi(strings.TrimPrefix(card.Spec, "gpu:"))
		if err != nil {
			return nil, fmt.Errorf("%w: it needs a GPU", ErrUnavailable)
		}
		path, err := build(file, append(flags, fmt.Sprintf("-arch=sm_%d%d", card.Major, card.Minor)))
		if err != nil {
			return nil, err
		}
		handle, err := purego.Dlopen(path, purego.RTLD_NOW)
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
		}
		return &library{file, handle, uintptr(ordinal)}, nil
	}))
	return get.(func() (*library, error))()
}

// call passes the card's number and then args.
//
//go:uintptrescapes
func (l *library) call(name string, args ...uintptr) error {
	function, err := purego.Dlsym(l.handle, name)
	if err != nil {
		return err
	}
	if status, _, _ := purego.SyscallN(function, append([]uintptr{l.ordinal}, args...)...); int32(status) != 0 {
		return fmt.Errorf("%s in %s returned status %d", name, l.name, int32(status))
	}
	return nil
}

// build returns the path of a shared library, which it keeps in the user's cache.
func build(file string, flags []string) (string, error) {
	nvcc, err := exec.LookPath(cmp.Or(os.Getenv("WARPTEST_NVCC"), "nvcc"))
	if err == nil {
		nvcc, err = filepath.Abs(nvcc)
	}
	if err != nil {
		return "", fmt.Errorf("%w: there is no nvcc on the PATH or in WARPTEST_NVCC", ErrUnavailable)
	}
	text, readErr := sources.ReadFile(file)
	version, versionErr := exec.Command(nvcc, "--version").Output()
	cache, cacheErr := os.UserCacheDir()
	program, linkErr := filepath.EvalSymlinks(nvcc)
	if err := cmp.Or(readErr, versionErr, cacheErr, linkErr); err != nil {
		return "", err
	}
	root := filepath.Dir(filepath.Dir(program))
	flags = slices.Concat(flags, []string{"-O3", "-shared", "-Xcompiler=-fPIC", "-Xlinker=-rpath," + root + "/lib64:" + root + "/lib"})
	cache = filepath.Join(cache, "warptest-peers")
	path := filepath.Join(cache, fmt.Sprintf("%x.so", sha256.Sum256(fmt.Append(text, version, flags))))
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	return path, compile(nvcc, flags, file, text, path)
}

// compile works inside the cache, so that nvcc sees no path and an interrupted build leaves no folder behind.
func compile(nvcc string, flags []string, file string, text []byte, path string) error {
	dir, name := filepath.Split(path)
	if err := cmp.Or(os.MkdirAll(dir, 0o700), renameio.WriteFile(path+".cu", text, 0o600, renameio.WithTempDir(dir))); err != nil {
		return err
	}
	built := fmt.Sprint(name, ".", os.Getpid())
	command := exec.Command(nvcc, append([]string{name + ".cu", "-o", built}, flags...)...)
	// A conda environment's nvcc works with the gcc beside it only if that is the first on the PATH.
	command.Dir, command.Env = dir, append(os.Environ(), "PATH="+filepath.Dir(nvcc)+":"+os.Getenv("PATH"))
	output, err := command.CombinedOutput()
	for line := range strings.Lines(string(output)) {
		if _, missing, _ := strings.Cut(line, "fatal error: "); strings.Contains(missing, "No such file") {
			return fmt.Errorf("%w: this toolkit is old or partial (%s)", ErrUnavailable, strings.TrimSpace(missing))
		}
	}
	if err != nil {
		return fmt.Errorf("compile %s: %w\n%s", file, err, output)
	}
	return os.Rename(dir+built, path)
}
