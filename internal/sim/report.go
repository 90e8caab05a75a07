package sim

// A problem is what the runtime saw. runtime/report.h has the same values, and says what each puts in a report.
type problem uint64

const (
	badAddress problem = iota
	badIndex
	misaligned
	localOverrun
	unwritten
	race
	warpRace
	divergentBarrier
	laneNotInMask
	absentSourceLane
	maskNeverMet
	overflow
	wideShift
	wildCast
	failedAssert
	endlessLoop
	deadlock
	tooManyWaitingBlocks
	unsupportedCall
	crash
	printfOverflow
	tooManyStrays
	unsetLocal
	wrappedCounter
)

// An accessKind has the values of Kind in runtime/access.h.
type accessKind uint64

func (k accessKind) String() string {
	return [...]string{"read", "write", "atomic update", "volatile read"}[k%4]
}

const write accessKind = 1

// An actor is a thread at a site.
type actor struct {
	site, thread uint64
	kind         accessKind
	block        uint64
}

type report struct {
	problem problem
	// fatal is whether it ended the launch.
	fatal bool
	// shared is whether address is an offset into shared memory.
	shared               bool
	address, size, value uint64
	actor, other         actor
	text                 string
}

func readReports(r *reply) []report {
	readActor := func() actor { return actor{r.word(), r.word(), accessKind(r.word()), r.word()} }
	reports := make([]report, r.count())
	for i := range reports {
		reports[i] = report{
			problem(r.word()), r.word() != 0, r.word() != 0, r.word(), r.word(), r.word(),
			readActor(), readActor(), string(r.bytes()),
		}
	}
	return reports
}
