package sim

import "github.com/warptest/warptest/internal/backend"

type graph struct {
	operations []operation
}

func (s *stream) BeginCapture() error {
	s.capture = &graph{}
	return nil
}

func (s *stream) EndCapture() (backend.Graph, error) {
	g := s.capture
	s.capture = nil
	return g, nil
}

func (s *stream) Replay(g backend.Graph) error { return s.add(g.(*graph).operations...) }

func (g *graph) IsEmpty() bool { return len(g.operations) == 0 }

func (g *graph) Close() error { return nil }
