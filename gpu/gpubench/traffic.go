package gpubench

import (
	"cmp"

	"github.com/warptest/warptest/gpu"
)

var trafficUnits = []string{
	"load-requests/op", "load-sectors/op", "store-requests/op", "store-sectors/op",
	"shared-load-conflicts/op", "shared-store-conflicts/op",
}

// count reports traffic in place of time.
func (m *measurement) count(work func(*gpu.Stream) error) error {
	var t gpu.Traffic
	for m.b.Loop() {
		err := m.prepareRun()
		if err == nil {
			t, err = m.stream.CountTraffic(func() error { return work(m.stream) })
		}
		if err = cmp.Or(err, m.finishRun()); err != nil {
			return err
		}
	}
	// A zero keeps the testing package from reporting the loop's wall time.
	m.b.ReportMetric(0, "ns/op")
	for i, count := range []int64{
		t.LoadRequests, t.LoadSectors, t.StoreRequests, t.StoreSectors, t.SharedLoadConflicts, t.SharedStoreConflicts,
	} {
		m.b.ReportMetric(float64(count)/float64(m.operations), trafficUnits[i])
	}
	return nil
}
