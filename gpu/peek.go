package gpu

import (
	"maps"
	"reflect"
	"slices"
	"sync/atomic"

	"github.com/warptest/warptest/internal/backend"
	"github.com/warptest/warptest/internal/peek"
)

func init() {
	peek.Backend = func(device any) backend.Device { return device.(*Device).backend }
	peek.Alloc = func(device any, elem reflect.Type, offset, n int) (any, error) {
		s, err := device.(*Device).alloc(backend.DeviceMemory, elem, offset+n)
		s.ptr, s.count = s.ptr+backend.Ptr(offset)*backend.Ptr(elem.Size()), n
		return &s, err
	}
	peek.SetOwner = func(device any, name string) { device.(*Device).owner = name }
	peek.Describe = func(module any) peek.Module { return module.(*Module).describe() }
	peek.Allowed = func(kernel any) []Class { return kernel.(*Kernel).allowed }
	peek.MarkUnwritten = func(buffer any) error {
		b := buffer.(*Buffer[byte])
		return b.owner.use(func() error {
			b.owner.device.backend.MarkUnwritten(b.ptr, b.size())
			return nil
		})
	}
	peek.TallyOf = func(stream any) peek.Tally { return stream.(*Stream).tally() }
}

func (m *Module) describe() peek.Module {
	d := peek.Module{Files: []string{m.name}, MissingHeaders: m.image.Missing, Variables: slices.Sorted(maps.Keys(m.image.Variables))}
	if m.image.Source != nil {
		for _, header := range m.image.Source.Parts[1:] {
			d.Files = append(d.Files, header.Name)
		}
	}
	return d
}

// streamCounts let a benchmark tell where its work went.
type streamCounts struct {
	queued, finished, waits atomic.Int64
	exposed                 atomic.Bool
}

func (s *Stream) tally() peek.Tally {
	t := peek.Tally{Own: s.counts.queued.Load(), Waits: s.counts.waits.Load(), Exposed: s.counts.exposed.Load()}
	t.Others = s.device.queued.Load() - t.Own
	for key := range s.device.streams.Range {
		if other := key.(*Stream); other != s {
			t.OthersPending += other.counts.queued.Load() - other.counts.finished.Load()
		}
	}
	return t
}
