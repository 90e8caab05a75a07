package program

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"

	"github.com/warptest/warptest/cmd/warptest/internal/figures"
	"github.com/warptest/warptest/internal/backend"
	"github.com/warptest/warptest/internal/choice"
	"github.com/warptest/warptest/internal/sim"
	"github.com/warptest/warptest/internal/sys/cardlock"
)

// ErrFailed is in the error if there were findings, or the program itself failed.
var ErrFailed = errors.New("FAIL")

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
	if card == nil {
		return verdict(simulate(ctx, command))
	}
	return verdict(sim.Outcome{}, runOn(card, command))
}

func runOn(card backend.Device, command *exec.Cmd) error {
	cardlock.Enable()
	// A card that cannot be opened is not the program's fault. In exclusive mode, the program can have it only if we do not.
	if err := choice.Start(card); err != nil {
		return err
	}
	if err := card.(backend.Stopper).Stop(); err != nil {
		return err
	}
	p := card.Properties()
	// Its device 0 is then the chosen one, unless the user has numbered them otherwise.
	if _, given := os.LookupEnv("CUDA_VISIBLE_DEVICES"); !given && p.Spec != "gpu:0" {
		command.Env = append(os.Environ(), "CUDA_VISIBLE_DEVICES="+strings.TrimPrefix(p.Spec, "gpu:"))
	}
	lock := cardlock.For(p.UUID)
	lock.Share()
	defer lock.Unshare()
	return command.Run()
}

func simulate(ctx context.Context, command *exec.Cmd) (sim.Outcome, error) {
	line, theirs, err := sim.Connect(command)
	if err != nil {
		return sim.Outcome{}, err
	}
	defer line.Close()
	if err := cmp.Or(command.Start(), theirs.Close()); err != nil {
		return sim.Outcome{}, err
	}
	var outcome sim.Outcome
	served := make(chan error, 1)
	go func() {
		var err error
		outcome, err = sim.Serve(line, os.Stderr)
		served <- errors.Join(err, line.Close())
	}()
	select {
	case err = <-served:
		return outcome, cmp.Or(err, command.Wait())
	case <-ctx.Done():
		return sim.Outcome{}, errors.New("interrupted")
	}
}

func verdict(outcome sim.Outcome, err error) error {
	var exit *exec.ExitError
	switch {
	case outcome.Findings > 0:
		return fmt.Errorf("%w: %s", ErrFailed, figures.Count(float64(outcome.Findings), "finding"))
	case outcome.IsIncomplete || outcome.LackedMemory && err != nil:
		return errors.New("the simulator could not run all of the program, for the reason above, so there is no verdict")
	case !errors.As(err, &exit):
		return err
	case exit.Sys().(syscall.WaitStatus).Signal() == syscall.SIGKILL:
		return errors.New("the program was killed, so there is no verdict; if nobody did that, the machine or its container ran out of memory")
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
