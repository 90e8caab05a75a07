package backend

import (
	"fmt"
	"strings"
)

// A Class is a kind of finding.
type Class string

// The classes; package gpu documents them.
const (
	OutOfBounds       Class = "out-of-bounds"
	Misaligned        Class = "misaligned"
	UseAfterFree      Class = "use-after-free"
	Uninitialized     Class = "uninitialized"
	Race              Class = "race"
	WarpRace          Class = "warp-race"
	BarrierDivergence Class = "barrier-divergence"
	WarpMask          Class = "warp-mask"
	Overflow          Class = "overflow"
	PrintfOverflow    Class = "printf-overflow"
	LaunchConfig      Class = "launch-config"
	Assert            Class = "assert"
	Timeout           Class = "timeout"
	Leak              Class = "leak"
	UnwrittenOutput   Class = "unwritten-output"
	InputModified     Class = "input-modified"
	Unsupported       Class = "unsupported"
)

// A Finding is a defect in a kernel or in its use.
type Finding struct {
	File  string
	Line  int // 0 if unknown
	Class Class
	// What says what happened, in one line.
	What string
	// Details give the block, thread, argument and index, a line each.
	Details []string
	// Fix is the likely remedy.
	Fix string
}

func (f *Finding) Error() string {
	var text strings.Builder
	text.WriteString(f.File)
	if f.Line > 0 {
		fmt.Fprintf(&text, ":%d", f.Line)
	}
	fmt.Fprintf(&text, ": %s: %s", f.Class, f.What)
	for _, detail := range f.Details {
		text.WriteString("\n    " + detail)
	}
	if f.Fix != "" {
		text.WriteString("\n    fix: " + f.Fix)
	}
	return text.String()
}
