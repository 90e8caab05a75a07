package source

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
)

// Cached returns the path of the file that build makes for key, building it only if it is absent.
// build writes to output and may use the rest of the scratch folder.
func Cached(key []string, suffix string, build func(scratch, output string) error) (string, error) {
	dir, err := cacheDir()
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, digest(key)+suffix)
	if exists(path) {
		return path, nil
	}

	// `go test ./...` starts many processes that all want the same files.
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return "", cacheError(err)
	}
	defer lock.Close()
	defer os.Remove(lock.Path())
	if exists(path) {
		return path, nil
	}

	scratch, err := os.MkdirTemp("", "warptest-")
	if err != nil {
		return "", fmt.Errorf("make a folder to compile in: %w; set TMPDIR to a writable folder", err)
	}
	defer os.RemoveAll(scratch)
	output := filepath.Join(scratch, "output"+suffix)
	if err := build(scratch, output); err != nil {
		return "", err
	}
	if err := install(output, path); err != nil {
		return "", cacheError(err)
	}
	return path, nil
}

// IsCached reports whether [Cached] would have nothing to build.
func IsCached(key []string, suffix string) bool {
	dir, err := cacheDir()
	return err == nil && exists(filepath.Join(dir, digest(key)+suffix))
}

// install makes the entry appear whole or not at all.
func install(from, to string) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	// A child forked while a program is open for writing would make running it fail with ETXTBSY.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return renameio.WriteFile(to, data, 0o700, renameio.WithTempDir(filepath.Dir(to)))
}

func cacheDir() (string, error) {
	dir := os.Getenv("WARPTEST_CACHE")
	if dir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return "", cacheError(err)
		}
		dir = filepath.Join(base, "warptest")
	}
	dir, err := filepath.Abs(dir)
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil {
		return "", cacheError(err)
	}
	return dir, nil
}

func cacheError(err error) error {
	return fmt.Errorf("use the kernel cache: %w; set WARPTEST_CACHE to a writable folder", err)
}

func digest(key []string) string {
	hash := sha256.New()
	for _, part := range key {
		_, _ = fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// DamagedEntry is the error for a cached file that cannot be read.
func DamagedEntry(path string, err error) error {
	return fmt.Errorf("the cached file %s is damaged: %w; delete it and run again", path, err)
}
