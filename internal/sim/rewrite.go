package sim

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/warptest/warptest/internal/backend"
	"github.com/warptest/warptest/internal/source"
)

var (
	asmStatement = regexp.MustCompile(`\b(?:asm|__asm__|__asm)\b\s*(?:(?:volatile|__volatile__)\s*)?\(`)
	emptyAsm     = regexp.MustCompile(`^\s*""\s*(?::\s*:\s*:|\))`)
	launchSyntax = regexp.MustCompile(`([\w:]+\s*(?:<[^<>;(){}]*>\s*)?)<<<((?s:[^;{}]*?))>>>`)
	// layout is what has to survive of replaced code, so that lines and macros stay whole.
	layout = regexp.MustCompile(`\\?\n`)
)

// rewrite replaces what g++ cannot parse by calls that report it if they are reached.
// The rest of the file can then still be tested.
func rewrite(text string) string {
	code := source.OnlyCode(text)
	var out strings.Builder
	done := 0
	for _, at := range asmStatement.FindAllStringIndex(code, -1) {
		end := source.Closing(code, at[1]-1)
		if at[0] < done || end < 0 || emptyAsm.MatchString(text[at[1]:]) {
			continue
		}
		out.WriteString(text[done:at[0]] + `__warptest_unsupported("inline PTX")`)
		out.WriteString(strings.Join(layout.FindAllString(text[at[0]:end], -1), ""))
		done = end + 1
	}
	text = out.String() + text[done:]

	out.Reset()
	done = 0
	for _, at := range launchSyntax.FindAllStringSubmatchIndex(source.OnlyCode(text), -1) {
		kernel, config := text[at[2]:at[3]], text[at[4]:at[5]]
		out.WriteString(text[done:at[0]] + "::warptest::childLaunch(" + config + "), " + kernel)
		done = at[1]
	}
	return out.String() + text[done:]
}

// unsupportedFeatures have no declarations in our headers, so using one fails the compile.
var unsupportedFeatures = []struct {
	name string
	use  *regexp.Regexp
}{
	{"wmma", regexp.MustCompile(`\bmma\.h|\bwmma\b|\bnvcuda\b`)},
	{"CUB", regexp.MustCompile(`\bcub(?:/|::)`)},
	{"Thrust", regexp.MustCompile(`\bthrust(?:/|::)`)},
	{"textures and surfaces", regexp.MustCompile(`\bcuda(?:Texture|Surface)Object_t\b|\b(?:tex|surf)[123]D\w*|\btexture\s*<`)},
	{"libcu++", regexp.MustCompile(`[<"]cuda/|\bcuda::`)},
	{"asynchronous shared-memory copies", regexp.MustCompile(`\bcuda_pipeline|\b__pipeline_|\bmemcpy_async\b`)},
	{"thread-block clusters", regexp.MustCompile(`\b__cluster_dims__|\bthis_cluster\b`)},
	{"8-bit floats", regexp.MustCompile(`\bcuda_fp8\.h|\b__nv_fp8`)},
	{"NVIDIA's libraries", regexp.MustCompile(`\bcu(?:blas|rand|fft|sparse|solver|dnn)\w*`)},
	{"the CUDA runtime's host functions", regexp.MustCompile(`\bcuda[A-Z]\w+`)},
}

var firstError = regexp.MustCompile(`(?m)^(.+?):(\d+):\d+: (?:fatal )?error: `)

// findUnsupported explains a failed compile whose first error is on a line that uses such a feature.
func findUnsupported(file *source.File, compilerOutput string) *backend.Finding {
	match := firstError.FindStringSubmatch(compilerOutput)
	if match == nil {
		return nil
	}
	line, _ := strconv.Atoi(match[2])
	text, _, _ := strings.Cut(file.Line(match[1], line), "//")
	for _, feature := range unsupportedFeatures {
		if feature.use.MatchString(text) {
			return unsupported(match[1], line, feature.name)
		}
	}
	return nil
}

func unsupported(file string, line int, feature string) *backend.Finding {
	return &backend.Finding{
		File: file, Line: line, Class: backend.Unsupported,
		What: fmt.Sprint("the simulator cannot run ", feature),
		Fix: "give the code a portable path under #ifdef __WARPTEST_SIM__, " +
			"or call gputest.SkipUnsupported(t) to run this test only on a GPU",
	}
}
