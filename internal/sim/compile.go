package sim

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/warptest/warptest/internal/backend"
	"github.com/warptest/warptest/internal/source"
)

//go:embed include runtime
var files embed.FS

// headerDir stands for the folder of our CUDA headers in messages and debug information.
const headerDir = "<cuda>"

// aliases are CUDA headers that add nothing to cuda_runtime.h here.
var aliases = []string{
	"cuda.h", "cuda_runtime_api.h", "device_launch_parameters.h", "device_functions.h", "vector_types.h", "vector_functions.h",
}

// wrapped are the C and C++ library functions that the runtime stands in front of.
var wrapped = []string{"printf", "memcpy", "memmove", "memset", "malloc", "_Znwm", "_Znam", "__assert_fail"}

var kernelFlags = []string{
	"-x", "c++", "-std=gnu++17", "-S", "-fPIC", "-fno-plt", "-fno-semantic-interposition", "-gdwarf-4", "-w", "-fmax-errors=10",
	// Higher levels split wide loads, hiding misalignment, and delete dead accesses and empty endless loops.
	"-Og", "-finline-functions", "-finline-small-functions",
	// Warps are kept in step by address, so code has to stay in source order.
	"-fno-reorder-blocks", "-fno-toplevel-reorder",
	"-fsanitize=thread,alignment,bounds-strict,object-size,signed-integer-overflow,shift-exponent,float-cast-overflow",
	"-fsanitize-coverage=trace-pc",
	"--param=tsan-distinguish-volatile=1", "--param=tsan-instrument-func-entry-exit=0",
	// Kernels pun types freely, and these calls must reach the runtime's wrappers as they are.
	"-fno-strict-aliasing", "-U_FORTIFY_SOURCE",
	"-fno-builtin-printf", "-fno-builtin-memcpy", "-fno-builtin-memmove", "-fno-builtin-memset", "-fno-builtin-malloc",
	"-ffp-contract=off", "-fno-math-errno",
	"-fdata-sections", "-fno-extern-tls-init", "-fno-threadsafe-statics", "-fno-gnu-unique",
	"-fcf-protection=none", "-fno-stack-protector", "-fstack-clash-protection",
}

var workerFlags = []string{"-std=c++20", "-O2", "-w", "-fno-exceptions", "-fno-stack-protector", "-fcf-protection=none",
	"-U_FORTIFY_SOURCE", "-fvisibility-inlines-hidden", "-rdynamic", "-pthread"}

func embedded(dir string) []string {
	var texts []string
	// Reading an embedded file cannot fail.
	_ = fs.WalkDir(files, dir, func(path string, _ fs.DirEntry, _ error) error {
		text, _ := files.ReadFile(path)
		texts = append(texts, path, string(text))
		return nil
	})
	return texts
}

var (
	headerTexts = sync.OnceValue(func() []string { return embedded("include") })
	allTexts    = sync.OnceValue(func() []string { return embedded(".") })
)

func buildWorker() (string, error) {
	gxx, err := source.FindGXX()
	if err != nil {
		return "", err
	}
	key := slices.Concat([]string{gxx.Version}, workerFlags, allTexts())
	return source.Cached(key, ".worker", func(scratch, output string) error {
		if err := os.CopyFS(scratch, files); err != nil {
			return err
		}
		main := filepath.Join(scratch, "runtime", "main.cc")
		if err := gxx.Run(scratch, slices.Concat(workerFlags, []string{main, "-o", output, "-ldl"})...); err != nil {
			return fmt.Errorf("build the simulator, which needs g++ 12 or newer on x86-64: %w", err)
		}
		return nil
	})
}

func (d *device) Compile(file *source.File, kernels []string) (*backend.Image, error) {
	gxx, err := source.FindGXX()
	if err != nil {
		return nil, err
	}
	path, err := file.Rewritten(rewrite).Build(source.Recipe{
		Key:    slices.Concat([]string{gxx.Version, assemblyVersion}, kernelFlags, wrapped, aliases, headerTexts()),
		Suffix: ".so",
		Compile: func(scratch, unit string, flags []string, output string) error {
			return compileUnit(gxx, scratch, unit, flags, output)
		},
	}, kernels)
	if refusal := (*source.CompileError)(nil); errors.As(err, &refusal) {
		if finding := findUnsupported(file, refusal.Output); finding != nil {
			return nil, finding
		}
	}
	if err != nil {
		return nil, err
	}
	return describe(path, file, kernels)
}

func compileUnit(gxx *source.Compiler, scratch, unit string, flags []string, output string) error {
	headers := filepath.Join(scratch, "include")
	if err := writeHeaders(headers); err != nil {
		return err
	}
	assembly := filepath.Join(scratch, "unit.s")
	if err := gxx.Run(scratch, slices.Concat(kernelFlags, flags, []string{
		"-I" + headers, "-fdebug-prefix-map=" + headers + "=" + headerDir,
		"-include", filepath.Join(headers, "cuda_runtime.h"), unit, "-o", assembly,
	})...); err != nil {
		return err
	}
	text, err := os.ReadFile(assembly)
	if err != nil {
		return err
	}
	if err := os.WriteFile(assembly, []byte(inlineSteps(hookEmptyLoops(spaceVariables(string(text))))), 0o600); err != nil {
		return err
	}
	// No -fsanitize here: the hooks stay undefined for the worker to supply.
	return gxx.Run(scratch, "-shared", "-Wl,-Bsymbolic,--wrap="+strings.Join(wrapped, ",--wrap="), assembly, "-o", output)
}

func writeHeaders(dir string) error {
	headers, err := fs.Sub(files, "include")
	if err == nil {
		err = os.CopyFS(dir, headers)
	}
	for _, alias := range aliases {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, alias), nil, 0o600))
	}
	return err
}

func (d *device) LoadBinary(name string, _ []byte) (backend.Module, *backend.Image, error) {
	return nil, nil, &backend.Finding{
		File: name, Class: backend.Unsupported,
		What: "the simulator cannot run compiled GPU code",
		Fix:  "load the .cu source, or run on a GPU",
	}
}
