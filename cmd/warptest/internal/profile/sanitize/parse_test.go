package sanitize

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/warptest/warptest/internal/selftest"
	"github.com/warptest/warptest/internal/sys/attach"
)

func findingsIn(t *testing.T, tool attach.Tool, output string) []*Finding {
	findings, complaints := Parse(tool, output)
	assert.Empty(t, complaints)
	return findings
}

func TestRecordedFindings(t *testing.T) {
	for file, want := range map[string][]string{
		"memcheck":        {"flawed.cu:3 out-of-bounds [TestFlaws/overrun]", "flawed.cu:19 misaligned [TestFlaws/misaligned]"},
		"racecheck":       {"flawed.cu:7 race [TestFlaws/race]"},
		"initcheck":       {"flawed.cu:11 uninitialized [TestFlaws/unwritten]"},
		"memcheck-12.2":   {"/src/flawed.cu:3 out-of-bounds [TestFlaws/overrun]", "/src/flawed.cu:19 misaligned [TestFlaws/misaligned]"},
		"racecheck-12.2":  {"/src/flawed.cu:7 race [TestFlaws/race]"},
		"synccheck":       nil,
		"synccheck-again": {"flawed.cu:15 warp-mask [TestFlaws/mask]"},
	} {
		var got []string
		for _, f := range findingsIn(t, "", selftest.Text(t, selftest.InCheckout(t, "testdata/profiles/"+file+".txt"))) {
			got = append(got, fmt.Sprintf("%s:%d %s %v", f.File, f.Line, f.Class, f.Tests))
		}
		assert.Equal(t, want, got, file)
	}
}

func TestOneDefectInSeveralTests(t *testing.T) {
	const report = `========= Invalid __shared__ read of size 8 bytes
=========     at ns::k<int>(int *)+0x80 in my file.cu:3
=========     by thread (1,2,0) in block (3,0,0)
=========     Address 0x400 is out of bounds
========= 
`
	findings := findingsIn(t, attach.Memcheck, "warptest begins TestA\nwarptest begins TestA/n=1\n"+report+report+"warptest ends TestA/n=1\nBenchmarkB-8 \t"+report)
	require.Len(t, findings, 1)
	assert.EqualError(t, findings[0], `my file.cu:3: out-of-bounds: 8-byte read of shared memory outside any buffer
    block (3,0,0), thread (1,2,0)
    in TestA/n=1 and 1 other test, by memcheck, 3 times
    fix: guard the access, as in if (i < n), and check the sizes passed`)
}

func TestReportsWithNoSourceLine(t *testing.T) {
	findings := findingsIn(t, attach.Initcheck, `========= Barrier error detected. Divergent thread(s) in block.
=========     at void k<1>(int *)+0x80
========= Host API memory access error at host access to 0x7f00 of size 256 bytes
=========     Uninitialized access at 0x7f00 on access by cudaMemcpy source
`)
	require.Len(t, findings, 2)
	assert.Contains(t, findings[0].Error(), "k<1>: barrier-divergence: ")
	assert.Contains(t, findings[1].Error(), "host code: uninitialized: a copy of 256 bytes reads memory that nothing has written\n    outside any test")
}

func TestFramesOfEachRelease(t *testing.T) {
	for text, want := range map[string]string{
		"at 0x70 in /my src/a.cu:12:ns::first<(int)3>(float *)":          "[/my src/a.cu:12]",
		"at 0x70 in void ns::first<(int)3>(float *)":                     "[ns::first<3>]",
		"and Read access at 0x90 in a.cu:8:k(int *) [256 hazards]":       "[a.cu:8]",
		"Device Frame:/src/a.cu:20:k(int *) [0x90]":                      "[/src/a.cu:20]",
		"at 0xd0 in /cuda/include/sm_30_intrinsics.hpp:110:__syncwarp()": "[]",
		"Device Frame:k(int *)+0xd0 in /src/a.cu:62":                     "[/src/a.cu:62]",
		"Device Frame: k(int *) in a.cu:62":                              "[a.cu:62]",
		"and Read access at k(int *)+0xf0 [2 hazards]":                   "[k]",
		"Uninitialized access at 0x7f00 on access by cudaMemcpy source":  "[]",
	} {
		assert.Equal(t, want, fmt.Sprint(framesOf([]string{text})), text)
	}
}

func TestABrokenToolGivesNoFinding(t *testing.T) {
	for _, complaint := range []string{
		"Unable to find injection library libsanitizer-collection.so",
		"Error: Failed to initialize WDDM debugger interface. Please run EnableDebuggerInterface.bat as an administrator",
		"Error: Device not supported. Please refer to the \"Supported Devices\" section of the sanitizer documentation",
		"Internal Sanitizer Error: Uninitialized sanitizer",
	} {
		findings, complaints := Parse(attach.Memcheck, "========= COMPUTE-SANITIZER\n========= "+complaint+"\n========= ERROR SUMMARY: 1 error\n")
		assert.Empty(t, findings)
		assert.Equal(t, []string{complaint}, complaints)
	}
}

func FuzzParse(f *testing.F) {
	selftest.AddSeeds(f, selftest.InCheckout(f, "testdata/profiles/*check*.txt"))
	f.Fuzz(func(t *testing.T, data []byte) {
		findings, _ := Parse(attach.Memcheck, string(data))
		for _, finding := range findings {
			require.NotEmpty(t, finding.Class)
		}
	})
}
