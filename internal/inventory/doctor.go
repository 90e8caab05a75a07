package inventory

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"text/tabwriter"

	"golang.org/x/sys/unix"

	"github.com/warptest/warptest/internal/cache"
	"github.com/warptest/warptest/internal/cuda"
	"github.com/warptest/warptest/internal/profile"
	"github.com/warptest/warptest/internal/source"
)

// A part is something that warptest may need. Its error says how to get it.
type part struct {
	name string
	find func() (string, error)
}

var parts = []part{
	{"g++", func() (string, error) { return describe(source.FindGXX()) }},
	{"driver", cuda.DescribeDriver},
	{"cards", describeCards},
	{"nvcc", describeNVCC},
	{"CUPTI", cuda.FindCUPTI},
	{"nsys", profile.Nsys.Find},
	{"ncu", profile.Ncu.Find},
	{"counters", counterPermission},
	{"sanitizer", profile.Sanitizer.Find},
	{"ssh", onPath("ssh", "install OpenSSH's client")},
	{"srun", onPath("srun", "use a machine that can submit to Slurm")},
	{"cache", describeCache},
}

var abilities = []struct{ what, needs string }{
	{"test and run programs on the simulator", "g++ cache"},
	{"test, time and run programs on a GPU", "cards nvcc cache"},
	{"time as exactly as nsys does", "cards nvcc CUPTI"},
	{"warptest nsys", "cards nvcc nsys"},
	{"warptest ncu", "cards nvcc ncu counters"},
	{"warptest sanitize", "cards nvcc sanitizer"},
	{"warptest remote", "ssh"},
	{"warptest cluster", "srun"},
}

// Doctor writes what this machine has, what that allows, and how to get the rest. It fails if no kernel can run.
func Doctor(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	isMissing := map[string]bool{}
	var advice []string
	for _, p := range parts {
		found, err := p.find()
		if isMissing[p.name] = err != nil; err != nil {
			found = "missing"
		}
		if err != nil && !errors.Is(err, cuda.ErrNoDriver) {
			advice = append(advice, fmt.Sprintf("  %s: %v\n", p.name, err))
		}
		_, _ = fmt.Fprintf(table, "%s\t%s\n", p.name, found)
	}
	_, _ = fmt.Fprintln(table)
	runsKernels := false
	for i, a := range abilities {
		var lacking []string
		for name := range strings.FieldsSeq(a.needs) {
			if isMissing[name] {
				lacking = append(lacking, name)
			}
		}
		verdict := "no, for want of " + strings.Join(lacking, " and ")
		if lacking == nil {
			verdict, runsKernels = "yes", runsKernels || i < 2
		}
		_, _ = fmt.Fprintf(table, "%s\t%s\n", a.what, verdict)
	}
	err := table.Flush()
	if advice != nil {
		_, _ = fmt.Fprint(w, "\nWhat is missing:\n", strings.Join(advice, ""))
	}
	if !runsKernels {
		return errors.New("no kernel can run here yet; the simulator needs only g++")
	}
	return err
}

var version = regexp.MustCompile(`\bV?(\d+\.\d+\.\d+)\b`)

func describe(c *source.Compiler, err error) (string, error) {
	if err != nil {
		return "", err
	}
	if match := version.FindStringSubmatch(c.Version); match != nil {
		return c.Path + ", version " + match[1], nil
	}
	return c.Path, nil
}

func describeNVCC() (string, error) {
	found, err := describe(source.FindNVCC())
	if err != nil && os.Getenv("WARPTEST_NVCC") == "" {
		err = errors.New("install the CUDA toolkit from https://developer.nvidia.com/cuda-downloads, or with no root: " +
			"conda create -p ~/.cache/warptest-toolkit -c conda-forge cuda-nvcc-tools cuda-nvcc-impl cuda-cudart-static cuda-cccl cuda-cupti cuda-nvtx-dev " +
			"cuda-version=13.0 (12.9 for a driver older than 580). Set WARPTEST_NVCC for one elsewhere")
	}
	return found, err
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
	}
	return strings.Join(names, "\n\t"), err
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
		return "the driver does not say who may read them; warptest ncu will", nil
	case isAdministrator:
		return "open to administrators, as this user is", nil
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
