package sim

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/warptest/warptest/internal/backend"
	"github.com/warptest/warptest/internal/sys/obstacle"
)

// The arena's layout, which runtime/arena.h repeats. It is a sparse file of
// slots, each with at most one allocation, so the worker finds an address's
// bounds with a shift. Slot 0 is the table of those bounds.
const (
	// arenaBase starts a range that Linux leaves free. Libraries lie above it as a rule, below it (from
	// 0x1555_5555_5000 down) under `ulimit -s unlimited`, and below it again in the legacy layout.
	arenaBase = 3 << 44
	slotBytes = 1 << 30
	slotCount = 1 << 15
	arenaSize = slotCount * slotBytes
	// slotStride keeps successive allocations further apart than a 32-bit index
	// can reach, and a freed slot empty until all others have been used.
	slotStride = 37
	// slotLead is the empty space before an allocation, and the least after it.
	slotLead = slotBytes / 4
)

type slot struct {
	begin, size, tracksWrites uint64
}

type allocation struct {
	backend.Allocation
	firstSlot, slots int
	freed            bool
	// data is the allocation with its margins, and written has a bit for each byte of data.
	data    []byte
	written bitmap
}

func (a *allocation) start() backend.Ptr { return a.Ptr - backend.Ptr(a.Margin) }

type arena struct {
	file  *os.File
	table []slot
	// owners has each slot's last allocation, freed or not.
	owners   []*allocation
	lastSlot int
	used     int64
	limit    int64
}

func newArena(limit int64) (*arena, error) {
	fd, err := unix.MemfdCreate("warptest-memory", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, fmt.Errorf("create the simulator's memory: %w", err)
	}
	a := &arena{file: os.NewFile(uintptr(fd), "simulated memory"), owners: make([]*allocation, slotCount), limit: limit}
	if err := a.file.Truncate(arenaSize + arenaSize/8); err != nil {
		return nil, fmt.Errorf("size the simulator's memory: %w; lift any `ulimit -f`", err)
	}
	table, err := a.view(0, slotCount*int(unsafe.Sizeof(slot{})))
	if err != nil {
		return nil, err
	}
	a.table = unsafe.Slice((*slot)(unsafe.Pointer(&table[0])), slotCount)
	return a, nil
}

func (a *arena) view(offset int64, size int) ([]byte, error) {
	data, err := unix.Mmap(int(a.file.Fd()), offset, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED|unix.MAP_NORESERVE)
	if err != nil {
		return nil, obstacle.New(fmt.Errorf("map the simulator's memory: %w; free buffers sooner or lift any `ulimit -v`", err))
	}
	return data, nil
}

func (a *arena) alloc(kind backend.MemoryKind, size, margin int) (*allocation, error) {
	if int64(size) > a.limit-a.used {
		return nil, backend.OutOfMemory(kind, size, a.limit-a.used, a.limit)
	}
	whole := max(size+2*margin, 1)
	n := &allocation{slots: (whole + 2*slotLead + slotBytes - 1) / slotBytes}
	if n.firstSlot = a.findSlots(n.slots); n.firstSlot == 0 {
		err := backend.OutOfMemory(kind, size, a.limit-a.used, a.limit)
		err.Fix = fmt.Sprintf("the simulator holds at most %d buffers at once; free some", slotCount-1)
		return nil, err
	}
	offset := int64(n.firstSlot)*slotBytes + slotLead
	var err error
	if n.data, err = a.view(offset, whole); err != nil {
		return nil, err
	}
	if n.written, err = a.view(arenaSize+offset/8, whole/8+1); err != nil {
		return nil, errors.Join(err, unix.Munmap(n.data))
	}
	n.Allocation = backend.Allocation{Kind: kind, Ptr: backend.Ptr(arenaBase + offset + int64(margin)), Size: size, Margin: margin}
	entry := slot{begin: uint64(n.Ptr), size: uint64(size), tracksWrites: 1}
	if kind != backend.DeviceMemory {
		// The host can write it unseen, so it counts as written.
		n.Host, entry.tracksWrites = unsafe.Pointer(&n.data[margin]), 0
	}
	for i := range n.slots {
		a.owners[n.firstSlot+i], a.table[n.firstSlot+i] = n, entry
	}
	a.used += int64(size)
	return n, nil
}

// findSlots returns the first of count free slots, or 0.
func (a *arena) findSlots(count int) int {
	inUse := func(owner *allocation) bool { return owner != nil && !owner.freed }
	for range slotCount {
		first := (a.lastSlot + slotStride) % slotCount
		a.lastSlot = first
		if first > 0 && first+count < slotCount && !slices.ContainsFunc(a.owners[first:first+count], inUse) {
			a.lastSlot += count - 1
			return first
		}
	}
	return 0
}

func (a *arena) free(n *allocation) error {
	clear(a.table[n.firstSlot : n.firstSlot+n.slots])
	n.freed = true
	a.used -= int64(n.Size)
	offset, size := int64(n.firstSlot)*slotBytes, int64(n.slots)*slotBytes
	const punch = unix.FALLOC_FL_PUNCH_HOLE | unix.FALLOC_FL_KEEP_SIZE
	return errors.Join(unix.Munmap(n.data), unix.Munmap(n.written),
		unix.Fallocate(int(a.file.Fd()), punch, offset, size),
		unix.Fallocate(int(a.file.Fd()), punch, arenaSize+offset/8, size/8))
}

// owner returns the allocation, live or freed, in whose slots p lies, or nil.
func (a *arena) owner(p backend.Ptr) *allocation {
	if !isInArena(p) {
		return nil
	}
	return a.owners[(p-arenaBase)/slotBytes]
}

func isInArena(p backend.Ptr) bool { return arenaBase <= p && p < arenaBase+arenaSize }
