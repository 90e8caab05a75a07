package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// released is a folder with the last release's source and command.
func released(t *testing.T) string {
	dir := os.Getenv("WARPTEST_TEST_RELEASED")
	if dir == "" {
		t.Skip("scripts/test-release.sh builds the last release for this")
	}
	return dir
}

func TestReleasedFormatsOpen(t *testing.T) {
	runScripts(t, "testdata/released", "RELEASED="+released(t))
}

var (
	listedCommand = regexp.MustCompile(`(?m)^  ([a-z]+)  `)
	// listedFlag gives a flag's name, whether it takes a value, and its default.
	listedFlag = regexp.MustCompile(`(?m)^  -(\w+)( ?)\w*(?:\n +)?\t.*?(\(default .*\))?$`)
)

func TestReleasedCommandsKeepTheirFlags(t *testing.T) {
	old := filepath.Join(released(t), "warptest")
	matches := func(pattern *regexp.Regexp, program string, args ...string) (all [][]string) {
		help, err := exec.Command(program, args...).Output()
		require.NoError(t, err, "%s %s", program, args)
		for _, match := range pattern.FindAllStringSubmatch(string(help), -1) {
			all = append(all, match[1:])
		}
		return all
	}
	flags := 0
	// Built programs and Slurm's jobs call the two commands that the overview leaves out.
	for _, name := range append(matches(listedCommand, old, "help"), []string{"serve"}, []string{"job"}) {
		before := matches(listedFlag, old, name[0], "-h")
		assert.Subset(t, matches(listedFlag, "warptest", name[0], "-h"), before, name[0])
		flags += len(before)
	}
	assert.Greater(t, flags, 70, "the release's help was not understood")
}
