package sim

import (
	"errors"
	"time"

	"github.com/warptest/warptest/internal/backend"
)

// An event has happened once its stream has finished count operations.
type event struct {
	device *device
	stream *stream // nil until it is recorded
	count  int
}

func (d *device) NewEvent() (backend.Event, error) { return &event{device: d}, nil }

func (s *stream) Record(e backend.Event) error {
	s.device.mu.Lock()
	defer s.device.mu.Unlock()
	e.(*event).stream, e.(*event).count = s, s.end()
	return nil
}

func (s *stream) Wait(e backend.Event) error {
	s.device.mu.Lock()
	recorded := *e.(*event)
	s.device.mu.Unlock()
	return s.add(func(*stream) error {
		recorded.happen()
		return nil
	})
}

func (e *event) happen() {
	if e.stream != nil {
		e.stream.finish(e.count)
	}
}

func (e *event) Sync() error {
	e.device.mu.Lock()
	defer e.device.mu.Unlock()
	e.happen()
	return nil
}

func (e *event) Since(backend.Event) (time.Duration, error) { return 0, errors.ErrUnsupported }

func (e *event) Close() error { return nil }
