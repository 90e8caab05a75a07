package inventory

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/warptest/warptest/cmd/warptest/internal/figures"
	"github.com/warptest/warptest/cmd/warptest/internal/profile"
	"github.com/warptest/warptest/internal/backend"
	"github.com/warptest/warptest/internal/compile"
	"github.com/warptest/warptest/internal/cuda"
	"github.com/warptest/warptest/internal/sys/cache"
)

// A part is something that warptest may need. Its error says how to get it.
type part struct {
	name string
	find func() (string, error)
}

var parts = []part{
	{"g++", func() (string, error) { return describe(compile.FindGXX()) }},
	{"driver", cuda.DescribeDriver},
	{"cards", describeCards},
	{"nvcc", func() (string, error) { return describe(compile.FindNVCC()) }},
	{"CUPTI", cuda.FindCUPTI},
	{"NVML", describeNVML},
	{"nsys", profile.Nsys.Find},
	{"ncu", profile.Ncu.Find},
	{"counters", counterPermission},
	{"sanitizer", profile.Sanitizer.Find},
	{"ssh", onPath("ssh", "install OpenSSH's client")},
	{"srun", onPath("srun", "use a machine that can submit to Slurm")},
	{"cache", describeCache},
}

// trials really compile and run a kernel, once their parts are there.
var trials = []struct {
	part
	needs string
}{
	{part{"simulator", trySimulator}, "g++ cache"},
	{part{"toolkit", tryToolkit}, "nvcc cache"},
	{part{"GPU", tryCards}, "cards nvcc cache toolkit"},
}

var abilities = []struct{ what, needs string }{
	{"test and run programs on the simulator", onSimulator},
	{"have nvcc judge them there, and warptest resources", "nvcc cache toolkit"},
	{"test, time and run programs on a GPU", onGPU},
	{"time kernels as precisely as nsys does", onGPU + " CUPTI"},
	{"measure their energy", onGPU + " NVML"},
	{"warptest nsys", onGPU + " nsys"},
	{"warptest ncu", onGPU + " ncu counters"},
	{"warptest sanitize", onGPU + " sanitizer"},
	{"warptest remote", "ssh"},
	{"warptest cluster", "srun"},
}

// What it takes to run a kernel.
const (
	onSimulator = "g++ cache simulator"
	onGPU       = "cards nvcc cache toolkit GPU"
)

// An examination has what Doctor has found so far.
type examination struct {
	lines  [][]string
	advice string
	// faults has "missing" or "not working" for each part that is so.
	faults map[string]string
}

func (e *examination) check(p part, fault string) {
	found, err := p.find()
	if err != nil {
		found, e.faults[p.name] = fault, fault
	}
	if err != nil && !errors.Is(err, cuda.ErrNoDriver) {
		e.advice += figures.Wrap(fmt.Sprintf("  %s: %v", p.name, strings.ReplaceAll(err.Error(), "\n", "\n    ")))
	}
	name := p.name
	for line := range strings.SplitSeq(found, "\n") {
		e.lines, name = append(e.lines, []string{name, line}), ""
	}
}

// lacks says which of the parts that something needs are at fault, or is empty.
func (e *examination) lacks(needs string) string {
	var reasons []string
	for _, fault := range []string{"missing", "not working"} {
		if names := slices.DeleteFunc(strings.Fields(needs), func(name string) bool { return e.faults[name] != fault }); len(names) > 0 {
			reasons = append(reasons, fault+": "+strings.Join(names, ", "))
		}
	}
	return strings.Join(reasons, "; ")
}

// Doctor writes what this machine has, what that allows, and how to get the rest. It fails if no kernel can run.
func Doctor(w io.Writer) error {
	e := &examination{faults: map[string]string{}}
	for _, p := range parts {
		e.check(p, "missing")
	}
	for _, t := range trials {
		if e.lacks(t.needs) == "" {
			e.check(t.part, "not working")
		}
	}
	var verdicts [][]string
	for _, a := range abilities {
		if verdicts = append(verdicts, []string{a.what, "yes"}); e.lacks(a.needs) != "" {
			verdicts[len(verdicts)-1][1] = "no (" + e.lacks(a.needs) + ")"
		}
	}
	text := figures.Table("", e.lines) + "\n" + figures.Table("", verdicts)
	if e.advice != "" {
		text += "\nWhat is wrong, and how to fix it:\n" + e.advice
	}
	_, err := io.WriteString(w, text)
	if e.lacks(onSimulator) != "" && e.lacks(onGPU) != "" {
		return errors.New("no kernel can run here yet; the simulator needs only g++")
	}
	return err
}

var version = regexp.MustCompile(`\bV?(\d+\.\d+\.\d+)\b`)

func describe(c *compile.Compiler, err error) (string, error) {
	if err != nil {
		return "", err
	}
	if match := version.FindStringSubmatch(c.Version); match != nil {
		return c.Path + ", version " + match[1], nil
	}
	return c.Path, nil
}

func describeCards() (string, error) {
	if _, err := cuda.DescribeDriver(); err != nil {
		return "", cuda.ErrNoDriver
	}
	cards, err := cuda.Devices()
	var names []string
	for _, card := range cards {
		p := card.Properties()
		names = append(names, fmt.Sprintf("%s is %s (sm_%d%d, %d MiB)", p.Spec, p.Name, p.Major, p.Minor, p.MemoryBytes>>20))
		if p.HasWatchdog {
			names = append(names, "  it drives a display, so a kernel may run for only about two seconds")
		}
		if !p.ConcurrentManagedAccess {
			names = append(names, "  it has no concurrent managed access, so managed memory cannot be prefetched")
		}
	}
	return strings.Join(names, "\n"), err
}

func describeNVML() (string, error) {
	cards, err := cuda.Devices()
	if err != nil {
		return "", cuda.ErrNoDriver
	}
	return describeEnergyCounters(cards)
}

// describeEnergyCounters fails only if no card has one.
func describeEnergyCounters(cards []backend.Device) (_ string, err error) {
	var specs []string
	for _, card := range cards {
		if _, err = card.(backend.EnergyMeter).EnergyCounter(); err == nil {
			specs = append(specs, card.Properties().Spec)
		}
	}
	if len(specs) == 0 {
		return "", err
	}
	return "reads the energy of " + strings.Join(specs, ", "), nil
}

func counterPermission() (string, error) {
	if _, err := cuda.DescribeDriver(); err != nil {
		return "", cuda.ErrNoDriver
	}
	parameters, _ := os.ReadFile("/proc/driver/nvidia/params")
	return judgeCounters(string(parameters), isAdministrator())
}

func judgeCounters(driverParameters string, isAdministrator bool) (string, error) {
	switch {
	case strings.Contains(driverParameters, "RmProfilingAdminOnly: 0"):
		return "open to every user", nil
	case !strings.Contains(driverParameters, "RmProfilingAdminOnly"):
		return "the driver does not say who may read them; run warptest ncu to find out", nil
	case isAdministrator:
		return "restricted to administrators, and this user is one", nil
	}
	return "", errors.New("only administrators may read the card's counters; use sudo, give a container --cap-add SYS_ADMIN, " +
		"or have the driver loaded with NVreg_RestrictProfilingToAdminUsers=0")
}

func isAdministrator() bool {
	var sets [2]unix.CapUserData
	err := unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &sets[0])
	return err == nil && sets[0].Effective&(1<<unix.CAP_SYS_ADMIN) != 0
}

func onPath(program, fix string) func() (string, error) {
	return func() (string, error) {
		path, err := exec.LookPath(program)
		if err != nil {
			return "", errors.New("it is not on the PATH; " + fix)
		}
		return path, nil
	}
}

func describeCache() (string, error) {
	dir, bytes, err := cache.Size()
	limit, limitErr := cache.Limit()
	return fmt.Sprintf("%s, %d of %d MiB", dir, bytes>>20, limit>>20), errors.Join(err, limitErr)
}

// CleanCache empties the kernel cache, and says so.
func CleanCache(w io.Writer) error {
	dir, bytes, err := cache.Clean()
	if err == nil {
		_, err = fmt.Fprintf(w, "removed %.1f MiB from %s\n", float64(bytes)/(1<<20), dir)
	}
	return err
}
