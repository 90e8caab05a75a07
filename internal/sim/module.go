package sim

import (
	"errors"
	"fmt"

	"github.com/warptest/warptest/internal/backend"
)

type module struct {
	device   *device
	image    *backend.Image
	instance *instance
	// probes are other images of the file, loaded for their entries alone.
	probes map[string]*instance
}

var errVariablesLost = errors.New("this module's variables were lost when the simulator's worker process died; load the module again")

func (d *device) Load(image *backend.Image) (backend.Module, error) {
	l, err := openLibrary(image.Path)
	if err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	m := &module{device: d, image: image, instance: &instance{library: l}}
	m.probes = map[string]*instance{image.Path: m.instance}
	if err := d.ensureLoaded(m.instance); err != nil {
		return nil, fmt.Errorf("load %s: %w", image.Source.Name(), err)
	}
	d.modules[m] = true
	return m, nil
}

// revive loads the module into a new worker, if nothing was lost with the old one.
func (m *module) revive() error {
	if m.instance.worker != m.device.worker && len(m.image.Variables) > 0 {
		return errVariablesLost
	}
	return m.device.ensureLoaded(m.instance)
}

func (m *module) Function(symbol string, signature *backend.Signature) (backend.Function, error) {
	l, err := openLibrary(signature.Image.Path)
	if err != nil {
		return nil, err
	}
	m.device.mu.Lock()
	defer m.device.mu.Unlock()
	if m.probes[signature.Image.Path] == nil {
		m.probes[signature.Image.Path] = &instance{library: l}
	}
	return &function{module: m, symbol: symbol, signature: signature, probe: m.probes[signature.Image.Path]}, nil
}

func (m *module) Variable(symbol string) (backend.Ptr, int, error) {
	m.device.mu.Lock()
	defer m.device.mu.Unlock()
	if err := m.revive(); err != nil {
		return 0, 0, err
	}
	return backend.Ptr(m.instance.address(symbol)), int(m.instance.symbols[symbol].Size), nil
}

func (m *module) Close() (err error) {
	d := m.device
	d.mu.Lock()
	defer d.mu.Unlock()
	d.finishAll()
	delete(d.modules, m)
	for _, i := range m.probes {
		err = errors.Join(err, d.unload(i))
	}
	return err
}
