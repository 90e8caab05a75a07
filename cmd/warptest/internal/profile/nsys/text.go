package nsys

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/warptest/warptest/cmd/warptest/internal/figures"
)

// A Description is a section in words.
type Description struct {
	// Title names it and says how long it ran, and Explanation says in a sentence where the time goes.
	Title, Explanation string
	// Rows is a table of its average run, with the longest few of each kind.
	Rows [][]string
}

// Describe puts a section in words.
func (s *Summary) Describe(section *Section) Description {
	totals, shares, runs := s.Totals(section), s.Shares(section.Runs...), float64(len(section.Runs))
	return Description{title(section.Name, shares, runs), explanation(totals, shares, runs), table(totals, shares, runs)}
}

func title(name string, shares Shares, runs float64) string {
	whole := float64(shares.Whole())
	if name == "" {
		return "the whole program: " + figures.Duration(whole) + " from its first GPU work to its last"
	}
	return fmt.Sprintf("%s: %s of %s", figures.Printable(name), figures.Count(runs, "run"), figures.Duration(whole/runs))
}

func table(totals []*Total, shares Shares, runs float64) [][]string {
	const mostKernels, mostCalls = 15, 5
	rows := [][]string{{"", "", "count", "time", "median", "size", "rate"}}
	shown, rest := map[Kind]int{}, map[Kind]*Total{Kernel: {}, Graph: {}, Call: {}}
	for i, t := range totals {
		if shown[t.Kind]++; rest[t.Kind] != nil && shown[t.Kind] > map[Kind]int{Kernel: mostKernels, Graph: mostKernels, Call: mostCalls}[t.Kind] {
			others := rest[t.Kind]
			if others.Count, others.Time = others.Count+t.Count, others.Time+t.Time; i+1 == len(totals) || totals[i+1].Kind != t.Kind {
				rows = append(rows, []string{t.Kind.String(), "all others", figures.Number(float64(others.Count) / runs), figures.Duration(float64(others.Time) / runs)})
			}
			continue
		}
		row := []string{t.Kind.String(), figures.Shorten(t.Name), figures.Number(float64(t.Count) / runs), figures.Duration(float64(t.Time) / runs), figures.Duration(t.MedianTime)}
		switch {
		case t.Kind == GPUFault || t.Kind == HostFault:
			row = []string{row[0], row[1], figures.Number(float64(t.Amount) / runs)}
		case t.Amount > 0 && t.Time > 0:
			row = append(row, figures.Bytes(float64(t.Amount)/runs), figures.Number(float64(t.Amount)/float64(t.Time))+" GB/s")
		}
		rows = append(rows, row)
	}
	if shares.Gaps > 0 {
		rows = append(rows, []string{"idle", "longest gap " + figures.Duration(float64(shares.LongestGap)),
			figures.Number(float64(shares.Gaps) / runs), figures.Duration(float64(shares.Idle) / runs)})
	}
	for i := range rows {
		rows[i] = append(rows[i], make([]string, len(rows[0])-len(rows[i]))...)
	}
	return rows
}

func explanation(totals []*Total, shares Shares, runs float64) string {
	var graphs, hostFaults, faulted float64
	for _, t := range totals {
		switch {
		case t.Kind == Call && strings.Contains(t.Name, "GraphLaunch"):
			graphs += float64(t.Count) / runs
		case t.Kind == HostFault:
			hostFaults += float64(t.Amount) / runs
		case t.Kind == Migration && strings.HasPrefix(t.Name, "to the device") && strings.Contains(t.Name, "fault"):
			faulted += float64(t.Amount) / runs
		}
	}
	idle := "with the GPU idle"
	if hostFaults > 0 {
		idle += " (the host takes " + figures.Count(math.Ceil(hostFaults), "page fault") + ")"
	}
	times := map[string]int64{
		"in kernels that wait for at least " + figures.Bytes(faulted) + " of pages to fault in": shares.Faulting,
		"in kernels": shares.Kernels, "in copies and fills": shares.Copies, "moving managed pages between kernels": shares.Migrations, idle: shares.Idle,
	}
	var parts []string
	for _, what := range longestFirst(times) {
		if share := float64(times[what]) / float64(max(shares.Whole(), 1)); share >= 0.005 {
			parts = append(parts, figures.Percent(share)+" "+what)
		}
	}
	sentence := "The time goes " + cmp.Or(strings.Join(parts, ", "), "nowhere that can be measured")
	if graphs > 0 {
		sentence += "; the work comes from " + figures.Number(graphs) + " graph launch" + map[bool]string{false: "es"}[graphs == 1]
	}
	return sentence + "."
}

// WriteText writes a table and a sentence for each section.
func (s *Summary) WriteText(w io.Writer) error {
	var parts []string
	if s.Card != "" {
		parts = append(parts, "gpu: "+figures.Printable(s.Card)+"\n")
	}
	for _, section := range s.Sections {
		d := s.Describe(section)
		parts = append(parts, d.Title+"\n"+figures.Table("  ", d.Rows)+"  → "+d.Explanation+"\n")
	}
	if rows := s.ownRanges(); len(rows) > 1 {
		parts = append(parts, "the program's NVTX ranges\n"+figures.Table("  ", rows))
	}
	_, err := io.WriteString(w, strings.Join(parts, "\n"))
	return err
}

// ownRanges is a table of the longest ranges that the program named itself.
func (s *Summary) ownRanges() [][]string {
	const most = 15
	counts, times := map[string]float64{}, map[string]float64{}
	for _, r := range s.Ranges {
		if !r.Ours {
			counts[r.Name], times[r.Name] = counts[r.Name]+1, times[r.Name]+float64(r.End-r.Start)
		}
	}
	rows := [][]string{{"", "count", "time"}}
	for _, name := range longestFirst(times) {
		rows = append(rows, []string{figures.Shorten(name), figures.Number(counts[name]), figures.Duration(times[name])})
	}
	return rows[:min(len(rows), most+1)]
}

func longestFirst[T cmp.Ordered](times map[string]T) []string {
	return slices.SortedFunc(maps.Keys(times), func(a, b string) int { return cmp.Or(cmp.Compare(times[b], times[a]), cmp.Compare(a, b)) })
}
