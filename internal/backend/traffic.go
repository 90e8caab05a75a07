package backend

// A TrafficCounter is a Stream that can count the memory traffic of its launches.
type TrafficCounter interface {
	// StartCounting covers the launches that run from now on.
	StartCounting()
	// StopCounting returns their traffic by source line, in order.
	StopCounting() []LineTraffic
}

// Counts are the memory traffic of some kernel code, as Nsight Compute defines it.
type Counts struct {
	// A request is one warp's load or store of global memory. Its sectors are
	// the aligned 32-byte pieces it touches: 4 for 32 consecutive floats.
	LoadRequests, LoadSectors   int64
	StoreRequests, StoreSectors int64
	// A conflict is each extra pass that a warp's access to shared memory needs
	// because its lanes want different words of one bank.
	SharedLoadConflicts, SharedStoreConflicts int64
}

// Add adds other to c.
func (c *Counts) Add(other Counts) {
	c.LoadRequests += other.LoadRequests
	c.LoadSectors += other.LoadSectors
	c.StoreRequests += other.StoreRequests
	c.StoreSectors += other.StoreSectors
	c.SharedLoadConflicts += other.SharedLoadConflicts
	c.SharedStoreConflicts += other.SharedStoreConflicts
}

// LineTraffic is the traffic of one source line.
type LineTraffic struct {
	File string
	Line int
	Counts
}
