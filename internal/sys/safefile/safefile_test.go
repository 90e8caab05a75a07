package safefile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warptest/warptest/internal/selftest"
)

func contents(t *testing.T, dir string) map[string]string {
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		files[entry.Name()] = selftest.Text(t, filepath.Join(dir, entry.Name()))
	}
	return files
}

func TestAFailureChangesNoFile(t *testing.T) {
	before := map[string]string{"a": "earlier a", "b": "earlier b"}
	t.Chdir(selftest.WriteFiles(t, before))
	breaks := File{Path: "b", Fill: func(w io.Writer) error {
		_, _ = io.WriteString(w, "half")
		return errors.New("the connection broke")
	}}
	mustBeNew := Bytes("b", nil)
	mustBeNew.MustBeNew = true
	for want, second := range map[string]File{
		"the connection broke":                            breaks,
		"cannot write b: file exists; move it away first": mustBeNew,
		"cannot write absent/b: no such file or directory; give a path in a folder that exists":   Bytes("absent/b", nil),
		"cannot write .: is a directory; give the path of a file in a folder that can be written": Bytes(".", nil),
	} {
		require.EqualError(t, Write(Bytes("a", []byte("later a")), Bytes("new", nil), second), want)
		assert.Equal(t, before, contents(t, "."))
	}
}

func TestAFullDiskKeepsTheEarlierFile(t *testing.T) {
	t.Chdir(selftest.WriteFiles(t, map[string]string{"results.txt": "earlier"}))
	// A limit on the size of files makes a write stop part of the way, as a full disk does.
	var usual syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: usual.Max}))
	err := Write(Bytes("results.txt", make([]byte, 2<<20)))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))

	require.ErrorContains(t, err, "cannot write results.txt: file too large; make room")
	assert.Equal(t, map[string]string{"results.txt": "earlier"}, contents(t, "."))
}

func TestLinksPermissionsAndPipesStayWhatTheyAre(t *testing.T) {
	t.Chdir(selftest.WriteFiles(t, map[string]string{"private": "earlier", "program": "earlier"}))
	require.NoError(t, errors.Join(os.Symlink("private", "link"), syscall.Mkfifo("pipe", 0o600)))
	pipe, err := os.OpenFile("pipe", os.O_RDONLY|syscall.O_NONBLOCK, 0)
	require.NoError(t, err)
	defer pipe.Close()
	program := Bytes("program", nil)
	program.IsProgram = true

	require.NoError(t, Write(Bytes("link", []byte("later")), Bytes("pipe", []byte("piped")), program))
	mode := func(path string) os.FileMode {
		info, err := os.Lstat(path)
		require.NoError(t, err)
		return info.Mode()
	}
	assert.Equal(t, "later", selftest.Text(t, "private"))
	assert.Equal(t, os.FileMode(0o600), mode("private"))
	assert.Equal(t, os.ModeSymlink, mode("link").Type())
	assert.NotZero(t, mode("program")&0o100)
	piped, err := io.ReadAll(pipe)
	require.NoError(t, err)
	assert.Equal(t, "piped", string(piped))
}
