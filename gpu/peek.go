package gpu

import (
	"reflect"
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
	peek.TallyOf = func(stream any) peek.Tally { return stream.(*Stream).tally() }
}

// streamCounts let a benchmark tell where its work went.
type streamCounts struct {
	queued, finished, waits atomic.Int64
	exposed                 atomic.Bool
}

func (s *Stream) countWork() {
	s.counts.queued.Add(1)
	s.device.queued.Add(1)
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
