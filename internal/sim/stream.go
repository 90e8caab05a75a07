package sim

import (
	"errors"
	"slices"
	"strings"

	"github.com/warptest/warptest/internal/backend"
)

// An operation is queued work. It runs under the device's lock.
type operation func(*stream) error

// A stream runs its work as late as CUDA allows: when something waits for it.
type stream struct {
	device *device
	queue  []operation
	// finished counts the operations that have left the queue.
	finished int
	capture  *graph

	// What finished work has left for Sync and its like.
	failures []error
	output   strings.Builder
	traffic  trafficByLine // nil unless counting
}

// queueLimit is where a real driver, too, makes the host wait.
const queueLimit = 1024

func (d *device) NewStream() (backend.Stream, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	s := &stream{device: d}
	d.streams[s] = true
	return s, nil
}

func (s *stream) add(operations ...operation) error {
	s.device.mu.Lock()
	defer s.device.mu.Unlock()
	if s.capture != nil {
		s.capture.operations = append(s.capture.operations, operations...)
		return nil
	}
	if len(s.queue) >= queueLimit {
		s.finish(s.end())
	}
	s.queue = append(s.queue, operations...)
	return nil
}

func (s *stream) end() int { return s.finished + len(s.queue) }

// finish runs the queue until count operations have finished.
func (s *stream) finish(count int) {
	for s.finished < count {
		next := s.queue[0]
		s.queue, s.finished = s.queue[1:], s.finished+1
		err := next(s)
		repeats := func(seen error) bool { return seen.Error() == err.Error() }
		if err != nil && !slices.ContainsFunc(s.failures, repeats) {
			s.failures = append(s.failures, err)
		}
	}
}

// finishAll is what a real driver does before it frees memory or code.
func (d *device) finishAll() {
	for s := range d.streams {
		s.finish(s.end())
	}
}

func (s *stream) Launch(l backend.Launch) error { return s.add(l.(operation)) }

func (s *stream) Copy(dst, src backend.Ptr, size int) error {
	return s.add(func(s *stream) error { return s.device.copyMemory(dst, src, size) })
}

func (s *stream) Fill(dst backend.Ptr, value byte, size int) error {
	return s.add(func(s *stream) error { return s.device.fillMemory(dst, value, size) })
}

// Prefetch has nothing to move: all memory is the host's.
func (s *stream) Prefetch(backend.Ptr, int, bool) error { return nil }

func (s *stream) Sync() error {
	s.device.mu.Lock()
	defer s.device.mu.Unlock()
	s.finish(s.end())
	err := errors.Join(s.failures...)
	s.failures = nil
	return err
}

func (s *stream) TakeOutput() string {
	s.device.mu.Lock()
	defer s.device.mu.Unlock()
	defer s.output.Reset()
	return s.output.String()
}

// Handle is the default stream's: no host code in this process can reach the simulator.
func (s *stream) Handle() uintptr { return 0 }

func (s *stream) Close() error {
	s.device.mu.Lock()
	defer s.device.mu.Unlock()
	delete(s.device.streams, s)
	return nil
}
