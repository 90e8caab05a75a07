package sim

import (
	"cmp"
	"maps"
	"slices"

	"github.com/warptest/warptest/internal/backend"
)

type trafficByLine map[place]backend.LineTraffic

// add reads one site's counts from the worker's reply.
func (t trafficByLine) add(at place, r *reply) {
	c := t[at]
	c.File, c.Line = at.file, at.line
	for _, count := range []*int64{
		&c.LoadRequests, &c.StoreRequests, &c.LoadSectors, &c.StoreSectors, &c.SharedLoadConflicts, &c.SharedStoreConflicts,
		&c.AtomicRequests, &c.AtomicSectors,
	} {
		*count += int64(r.word())
	}
	t[at] = c
}

func (s *stream) StartCounting() {
	s.device.mu.Lock()
	defer s.device.mu.Unlock()
	s.traffic = trafficByLine{}
}

func (s *stream) StopCounting() []backend.LineTraffic {
	s.device.mu.Lock()
	defer s.device.mu.Unlock()
	var lines []backend.LineTraffic
	for _, at := range slices.SortedFunc(maps.Keys(s.traffic), place.compare) {
		lines = append(lines, s.traffic[at])
	}
	s.traffic = nil
	return lines
}

func (p place) compare(other place) int {
	return cmp.Or(cmp.Compare(p.file, other.file), cmp.Compare(p.line, other.line))
}
