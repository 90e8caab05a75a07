package gpu

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/warptest/warptest/internal/backend"
	"github.com/warptest/warptest/internal/cuda"
	"github.com/warptest/warptest/internal/sim"
)

// Properties describe a device: its name, size and launch limits.
type Properties = backend.Properties

// Devices lists the usable GPUs and then the simulator.
func Devices() []Properties {
	// Open says why, if there is no GPU.
	gpus, _ := cuda.Devices()
	var all []Properties
	for _, d := range gpus {
		all = append(all, d.Properties())
	}
	return append(all, sim.Device().Properties())
}

// An OpenOption changes what [Open] returns.
type OpenOption func(*Device)

// RedZones surrounds each of the Device's buffers with a known pattern, and
// reports an out-of-bounds finding when the buffer is freed if it has changed.
func RedZones() OpenOption { return func(d *Device) { d.margin = redZoneBytes } }

// Open opens the device that spec names:
//
//	auto   the GPU with the most multiprocessors, or else the simulator
//	gpu    that GPU, or an error
//	gpu:N  the GPU with that number
//	sim    the simulator
//
// An empty spec means $WARPTEST_DEVICE, or auto if that is not set.
// Opening is cheap, and buffers and kernels work with every Device of the same hardware.
func Open(spec string, options ...OpenOption) (*Device, error) {
	asked := fmt.Sprintf("device %q", spec)
	if spec == "" {
		spec = cmp.Or(os.Getenv("WARPTEST_DEVICE"), "auto")
		asked = "WARPTEST_DEVICE=" + spec
	}
	chosen, reason, err := choose(spec)
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", asked, err)
	}
	d := &Device{hardware: hardwareOf(chosen), reason: cmp.Or(reason, asked+" asks for it"), resources: map[*resource]bool{}}
	d.card.Share()
	defer d.card.Unshare()
	if err := chosen.Start(); err != nil {
		return nil, err
	}
	if fault := d.fault.Load(); fault != nil {
		return nil, fault.earlier()
	}
	for _, option := range options {
		option(d)
	}
	return d, nil
}

// choose gives a reason if it had a choice.
func choose(spec string) (chosen backend.Device, reason string, err error) {
	if spec == "sim" {
		return sim.Device(), "", nil
	}
	if spec != "auto" && spec != "gpu" && !strings.HasPrefix(spec, "gpu:") {
		return nil, "", errors.New("there is no such device; use auto, gpu, gpu:N or sim")
	}
	gpus, err := cuda.Devices()
	if noGPU := (*cuda.NoGPUError)(nil); spec == "auto" && errors.As(err, &noGPU) {
		return sim.Device(), noGPU.Cause, nil
	}
	if err != nil {
		return nil, "", fmt.Errorf("%w; to run without a GPU, use sim or auto", err)
	}
	if !strings.HasPrefix(spec, "gpu:") {
		if reason = "it is the only GPU"; len(gpus) > 1 {
			reason = fmt.Sprintf("it has the most multiprocessors of %d GPUs", len(gpus))
		}
		return slices.MaxFunc(gpus, func(a, b backend.Device) int {
			return cmp.Compare(a.Properties().Multiprocessors, b.Properties().Multiprocessors)
		}), reason, nil
	}
	var known []string
	for _, d := range gpus {
		p := d.Properties()
		if p.Spec == spec {
			return d, "", nil
		}
		known = append(known, p.Spec+" ("+p.Name+")")
	}
	return nil, "", fmt.Errorf("there is no such GPU; use one of %s", strings.Join(known, ", "))
}
