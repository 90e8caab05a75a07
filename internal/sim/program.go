package sim

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/warptest/warptest/internal/source"
)

var hostFlags = []string{
	"-O1", "-g1", "-w", "-fPIC", "-pthread", "-fmax-errors=10", "-ffunction-sections", "-fdata-sections", "-fno-strict-aliasing", "-D__WARPTEST_HOST__",
}

// Toolchain builds programs whose kernels run on the simulator.
func Toolchain(p source.Program) (source.Toolchain, error) {
	gxx, err := source.FindGXX()
	if err != nil {
		return source.Toolchain{}, err
	}
	server, err := os.Executable()
	if err != nil || filepath.Base(server) != "warptest" {
		server = "warptest"
	}
	key, flags := []string{gxx.Version, protocol(), engineVersion()}, slices.Concat(hostFlags, p.HostFlags)
	return source.Toolchain{
		Key: append(key, server),
		Recipe: func(file *source.File) (source.Recipe, error) {
			recipe := source.Recipe{Key: slices.Concat(key, flags), Repair: "check each -Xcompiler flag; " + gxxAdvice, Rewrite: rewrite, Explain: explainRefusal}
			if !file.IsCUDA() {
				recipe.Rewrite, recipe.Compile = nil, compilePlain(gxx, flags, file.IsC())
				return recipe, nil
			}
			device, err := compileForProgram(file)
			recipe.Compile = compileHost(gxx, flags, file, device)
			return recipe, err
		},
		Link: func(scratch string, inputs, linkerFlags []string, output string) error {
			runtime, err := buildRuntime(p)
			if err != nil {
				return err
			}
			names := filepath.Join(scratch, "names.cc")
			text := fmt.Sprintf("extern \"C\" { extern const char warptest_server[] = %q, warptest_protocol[] = %q; }\n", server, protocol())
			if err := os.WriteFile(names, []byte(text), 0o600); err != nil {
				return err
			}
			args := slices.Concat(flags, inputs, runtime, []string{names, "-Wl," + strings.Join(linkerFlags, ","), "-o", output, "-ldl"})
			if p.Shared {
				args = append(args, "-shared")
			}
			return gxx.Run(scratch, args...)
		},
	}, nil
}

// buildRuntime returns the objects that a program links.
func buildRuntime(p source.Program) (objects []string, err error) {
	units := []string{"host/main.cc"}
	// g++'s sanitizers replace the allocator themselves.
	if !p.Shared && !slices.ContainsFunc(p.HostFlags, func(flag string) bool { return strings.HasPrefix(flag, "-fsanitize=") }) {
		units = append(units, "host/heap.cc")
	}
	for _, unit := range units {
		object, err := buildEmbedded(unit, ".o", slices.Concat(hostFlags, []string{"-std=c++17", "-c", "-D__WARPTEST_PLAIN__"}))
		if err != nil {
			return nil, err
		}
		objects = append(objects, object)
	}
	return objects, nil
}

func (d *device) Toolchain(p source.Program) (source.Toolchain, error) { return Toolchain(p) }

type compileFunc = func(scratch, unit string, flags []string, output string) error

// compilePlain is for a file with no kernels, which sees the runtime's functions if it includes them.
func compilePlain(gxx *source.Compiler, own []string, isC bool) compileFunc {
	return func(scratch, unit string, flags []string, output string) error {
		headers, err := writeHeaders(scratch)
		if err != nil {
			return err
		}
		language := []string{"-x", "c++", "-std=gnu++17"}
		if isC {
			language = []string{"-x", "c"}
		}
		return gxx.Run(scratch, slices.Concat(language, own, flags, []string{"-D__WARPTEST_PLAIN__", "-I" + headers, "-c", unit, "-o", output})...)
	}
}

func compileHost(gxx *source.Compiler, own []string, file *source.File, device *library) compileFunc {
	return func(scratch, unit string, flags []string, output string) error {
		snapshot := filepath.Join(scratch, "snapshot")
		if err := os.WriteFile(snapshot, file.Encode(), 0o600); err != nil {
			return err
		}
		assembly, err := assemble(gxx, scratch, unit, slices.Concat([]string{"-std=gnu++17", "-include", "typeinfo"}, own, flags), stubKernels,
			func(assembly string) string {
				return registerUnit(assembly, snapshot, func(symbol string) bool {
					found, known := device.symbols[symbol]
					return known && isSpacedVariable(found) && !strings.HasPrefix(symbol, "_ZT") && !strings.HasPrefix(symbol, "_ZSt")
				})
			})
		if err != nil {
			return err
		}
		return gxx.Run(scratch, "-c", assembly, "-o", output)
	}
}

// compileForProgram keeps the host code, whose launches make the instances of templates.
func compileForProgram(file *source.File) (*library, error) {
	recipe, err := kernelRecipe(enlistKernels)
	if err != nil {
		return nil, err
	}
	path, err := file.Build(recipe, nil)
	if err != nil {
		return nil, err
	}
	return openLibrary(path)
}
