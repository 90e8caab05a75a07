// Package graph runs a four-step pipeline, two uploads, vectorAdd and a download, on a stream or as a graph.
package graph

import (
	"cmp"
	"errors"

	"github.com/warptest/warptest/gpu"
	"github.com/warptest/warptest/kernels/vector"
)

// A Pipeline computes Sum = A + B, from host memory to host memory.
type Pipeline struct {
	// A, B and Sum are pinned, and valid until Close.
	A, B, Sum []float32

	host, device [3]*gpu.Buffer[float32]
	add          *gpu.Launch
}

// New makes a pipeline for n elements.
func New(d *gpu.Device, n int) (*Pipeline, error) {
	p := &Pipeline{}
	adder, err := vector.Load(d, vector.Guarded)
	for i := 0; i < len(p.host) && err == nil; i++ {
		if p.host[i], err = gpu.AllocPinned[float32](d, n); err == nil {
			p.device[i], err = gpu.Alloc[float32](d, n)
		}
	}
	if err == nil {
		kernel, config := adder.Plan(n)
		p.add, err = kernel.Bind(config, p.device[0], p.device[1], p.device[2], n)
	}
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	p.A, p.B, p.Sum = p.host[0].Host(), p.host[1].Host(), p.host[2].Host()
	return p, nil
}

// Queue queues the four steps. Sum is ready once the stream has been waited for.
func (p *Pipeline) Queue(s *gpu.Stream) error {
	return cmp.Or(
		s.Copy(p.device[0], p.host[0]),
		s.Copy(p.device[1], p.host[1]),
		s.Start(p.add),
		s.Copy(p.host[2], p.device[2]),
	)
}

// Capture returns the four steps as a graph. Each replay reads A and B afresh.
func (p *Pipeline) Capture(s *gpu.Stream) (*gpu.Graph, error) {
	return s.Capture(func() error { return p.Queue(s) })
}

// Close frees the pipeline's memory.
func (p *Pipeline) Close() (err error) {
	for _, b := range append(p.host[:], p.device[:]...) {
		if b != nil {
			err = errors.Join(err, b.Free())
		}
	}
	return err
}
