// Package program builds and runs whole CUDA programs and shared libraries, for a GPU or the simulator.
package program

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"regexp"
	"strings"
	"syscall"

	"github.com/warptest/warptest/gpu"
	"github.com/warptest/warptest/internal/backend"
	"github.com/warptest/warptest/internal/cardlock"
	"github.com/warptest/warptest/internal/cuda"
	"github.com/warptest/warptest/internal/figures"
	"github.com/warptest/warptest/internal/safefile"
	"github.com/warptest/warptest/internal/sim"
	"github.com/warptest/warptest/internal/source"
)

// Options are the flags of run and build.
type Options struct {
	Sources []string
	source.Options
	HostFlags, Libraries, LibraryDirs []string
	Shared                            bool
	// Device is as for gpu.Open. Arch, such as sm_90, builds for a GPU that need not be here.
	Device, Arch string
}

// ErrFailed is in the error if there were findings, or the program itself failed.
var ErrFailed = errors.New("FAIL")

var architecture = regexp.MustCompile(`^(sm_\d+[a-z]?|compute_\d+[a-z]?|all|all-major|native)$`)

// choose returns nil for the simulator.
func (o *Options) choose() (card *gpu.Properties, err error) {
	if o.Arch != "" && !architecture.MatchString(o.Arch) {
		return nil, fmt.Errorf("-arch %s is no architecture; give one such as sm_90", o.Arch)
	} else if o.Arch != "" {
		return &gpu.Properties{}, nil
	}
	d, err := gpu.Open(o.Device)
	if err != nil {
		return nil, err
	}
	if p := d.Properties(); p.HasClock {
		card, o.Arch = &p, fmt.Sprintf("sm_%d%d", p.Major, p.Minor)
	}
	return card, d.Close()
}

func (o Options) link(checksExit bool) (string, error) {
	if len(o.Sources) == 0 {
		return "", errors.New("name at least one source file")
	}
	p := source.Program{Shared: o.Shared, HostFlags: o.HostFlags, Libraries: o.Libraries, LibraryDirs: o.LibraryDirs}
	for _, name := range o.Sources {
		file, err := source.Read(nil, name, o.Options)
		if err != nil {
			return "", err
		}
		p.Files = append(p.Files, file)
	}
	var toolchain source.Toolchain
	var err error
	switch {
	case o.Arch == "":
		toolchain, err = sim.Toolchain(p)
	case checksExit:
		toolchain, err = cuda.Toolchain(p, o.Arch, cuda.ExitCheck, "--wrap=main", "--wrap=exit")
	default:
		toolchain, err = cuda.Toolchain(p, o.Arch, "")
	}
	if err != nil {
		return "", err
	}
	path, err := p.Link(toolchain)
	if f := (*backend.Finding)(nil); errors.As(err, &f) {
		f.Fix = sim.WithoutGoAdvice(f.Fix)
	}
	return path, err
}

// Build writes the program or library to output, and returns what it is for.
func Build(o Options, output string) (target string, err error) {
	if _, err := o.choose(); err != nil {
		return "", err
	}
	path, err := o.link(false)
	if err != nil {
		return "", err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	built := safefile.Bytes(output, data)
	built.IsProgram = true
	return cmp.Or(o.Arch, "the simulator"), safefile.Write(built)
}

// Run builds a program and runs it on this process's standard input and output.
func Run(ctx context.Context, o Options, args []string) error {
	card, err := o.choose()
	if err != nil {
		return err
	}
	path, err := o.link(true)
	if err != nil {
		return err
	}
	command := exec.CommandContext(ctx, path, args...)
	command.Args[0] = strings.TrimSuffix(o.Sources[0], ".cu")
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	findings := 0
	if card == nil {
		findings, err = simulate(ctx, command)
	} else {
		// Its device 0 is then the chosen one, unless the user has numbered them otherwise.
		if _, given := os.LookupEnv("CUDA_VISIBLE_DEVICES"); !given && card.Spec != "gpu:0" {
			command.Env = append(os.Environ(), "CUDA_VISIBLE_DEVICES="+strings.TrimPrefix(card.Spec, "gpu:"))
		}
		cardlock.Enable()
		lock := cardlock.For(card.UUID)
		lock.Share()
		defer lock.Unshare()
		err = command.Run()
	}
	return verdict(findings, err)
}

func simulate(ctx context.Context, command *exec.Cmd) (findings int, err error) {
	line, theirs, err := sim.Connect(command)
	if err != nil {
		return 0, err
	}
	defer line.Close()
	if err := cmp.Or(command.Start(), theirs.Close()); err != nil {
		return 0, err
	}
	served := make(chan error, 1)
	go func() {
		var err error
		findings, err = sim.Serve(line, os.Stderr)
		served <- errors.Join(err, line.Close())
	}()
	select {
	case err = <-served:
		return findings, cmp.Or(command.Wait(), err)
	case <-ctx.Done():
		return 0, errors.New("interrupted")
	}
}

func verdict(findings int, err error) error {
	var exit *exec.ExitError
	switch {
	case findings > 0:
		return fmt.Errorf("%w: %s", ErrFailed, figures.Count(float64(findings), "finding"))
	case !errors.As(err, &exit):
		return err
	case exit.Sys().(syscall.WaitStatus).Signal() == syscall.SIGSEGV:
		return fmt.Errorf("%w: the program's host code crashed (%w); look for a device pointer that it reads or writes", ErrFailed, err)
	}
	return fmt.Errorf("%w: the program ended with %w", ErrFailed, err)
}

// Serve is the simulator for a program or library that has started it, with their socket as standard input.
func Serve() error {
	if info, err := os.Stdin.Stat(); err != nil || info.Mode()&os.ModeSocket == 0 {
		return errors.New("serve is started by what warptest build makes for the simulator; to run a program, use warptest run")
	}
	// Ctrl-C is the program's to handle; this follows it out.
	signal.Ignore(os.Interrupt)
	_, err := sim.Serve(os.Stdin, os.Stderr)
	return err
}
