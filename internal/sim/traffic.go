package sim

import (
	"cmp"
	"maps"
	"slices"

	"github.com/warptest/warptest/internal/backend"
)

type trafficByLine map[place]backend.Counts

func (t trafficByLine) add(at place, counts backend.Counts) {
	counts.Add(t[at])
	t[at] = counts
}

func readCounts(r *reply) backend.Counts {
	var c backend.Counts
	for _, count := range []*int64{
		&c.LoadRequests, &c.StoreRequests, &c.LoadSectors, &c.StoreSectors, &c.SharedLoadConflicts, &c.SharedStoreConflicts,
	} {
		*count = int64(r.word())
	}
	return c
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
		lines = append(lines, backend.LineTraffic{File: at.file, Line: at.line, Counts: s.traffic[at]})
	}
	s.traffic = nil
	return lines
}

func (p place) compare(other place) int {
	return cmp.Or(cmp.Compare(p.file, other.file), cmp.Compare(p.line, other.line))
}
