package compare

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"golang.org/x/perf/benchunit"

	"github.com/warptest/warptest/internal/results"
	"github.com/warptest/warptest/internal/verdict"
)

// A group is the rows of one table.
type group struct {
	heading string
	unit    results.Unit
	columns []string
	rows    []*row
}

func (c *comparison) report(out io.Writer) error {
	rows := c.rows()
	var text strings.Builder
	if len(c.sides) == 2 {
		fmt.Fprintf(&text, "old: %s\nnew: %s\n", c.sides[0].results.Name, c.sides[1].results.Name)
	}
	heading, rule := "", c.rule(rows)
	for _, g := range c.groups(rows) {
		if g.heading != heading {
			heading = g.heading
			text.WriteString("\n" + heading)
		}
		text.WriteString("\n" + g.tables())
		for _, r := range g.rows {
			if r.judges(g.unit) {
				fmt.Fprintf(&text, "→ %s: %s\n", r.Name, r.judge(g.unit, rule).text)
			}
		}
	}
	text.WriteString(c.warnings())
	if _, err := io.WriteString(out, strings.TrimPrefix(text.String(), "\n")); err != nil {
		return err
	}
	if len(c.sides) == 2 {
		return c.judgeChange(rows, rule, out)
	}
	return nil
}

// judgeChange covers every unit, shown or not.
func (c *comparison) judgeChange(rows []*row, rule verdict.Rule, out io.Writer) error {
	var judged, worse, unclear int
	for _, r := range rows {
		if len(r.cells) == 1 {
			_, _ = fmt.Fprintf(out, "only in %s: %s\n", r.cells[0].column, r.Name)
		}
		for _, unit := range slices.DeleteFunc(r.units(), func(u results.Unit) bool { return !r.judges(u) }) {
			judged++
			if j := r.judge(unit, rule); j.isWorse {
				worse++
			} else if !j.isClear {
				unclear++
			}
		}
	}
	switch {
	case worse > 0:
		return fmt.Errorf("%w: new is worse in %d of %d comparisons", ErrWorse, worse, judged)
	case judged == 0:
		return fmt.Errorf("the two sides have no benchmark in common under -bench %q", c.Bench)
	case unclear > 0 && c.rounds < rule.FewestRounds():
		return fmt.Errorf("%d rounds cannot show a difference among %d comparisons, which takes %d; raise -time or narrow -bench",
			c.rounds, judged, rule.FewestRounds())
	}
	return nil
}

func (c *comparison) groups(rows []*row) (groups []*group) {
	byKey := map[string]*group{}
	for _, r := range rows {
		heading := ""
		for i, value := range []string{r.Card, r.Package} {
			if value != "" {
				heading += []string{"gpu", "pkg"}[i] + ": " + value + "\n"
			}
		}
		for _, unit := range slices.DeleteFunc(r.units(), func(u results.Unit) bool { return !c.shows(r, u) }) {
			var columns []string
			for _, cell := range r.having(unit.Name) {
				columns = append(columns, cell.column)
			}
			family, _, _ := strings.Cut(r.Name, "/")
			if r.isChange {
				family = ""
			}
			key := fmt.Sprint(heading, family, unit, columns)
			if byKey[key] == nil {
				byKey[key] = &group{heading: heading, unit: unit, columns: columns}
				groups = append(groups, byKey[key])
			}
			byKey[key].rows = append(byKey[key].rows, r)
		}
	}
	return groups
}

// shows leaves out, unless they are asked for, what repeats another table and counts that tell no column from another.
func (c *comparison) shows(r *row, unit results.Unit) bool {
	if len(c.Units) > 0 {
		return slices.ContainsFunc(c.Units, func(asked string) bool {
			_, tidy := benchunit.Tidy(1, asked)
			return tidy == unit.Name
		})
	}
	var all []float64
	for _, c := range r.having(unit.Name) {
		all = append(all, c.Values[unit.Name]...)
	}
	isLevel := slices.Min(all) == slices.Max(all) && (all[0] == 0 || unit.Exact && len(all) > 1 && unit != r.units()[0])
	return !isLevel && !results.IsLabel(unit.Name) && !strings.HasPrefix(unit.Name, "%") && unit.Name != "registers"
}

// tables repeats the base beside a few columns at a time, to fit a terminal.
func (g *group) tables() string {
	const beside = 3
	if len(g.columns) == 1 {
		return table(g.rows, g.columns, g.unit)
	}
	var tables []string
	for others := range slices.Chunk(g.columns[1:], beside) {
		tables = append(tables, table(g.rows, slices.Concat(g.columns[:1], others), g.unit))
	}
	return strings.Join(tables, "")
}

// warnings gives the last of each benchmark that warned in at least half of its rounds.
func (c *comparison) warnings() string {
	lines := map[string]bool{}
	for _, set := range c.sets() {
		for _, b := range set.Benchmarks {
			if warnings := set.Warnings[b.Name]; len(warnings) > 0 && 2*len(warnings) >= len(b.Values[results.Time]) {
				lines[fmt.Sprintf("warning for %s: %s\n", b.Name, warnings[len(warnings)-1])] = true
			}
		}
	}
	if len(lines) == 0 {
		return ""
	}
	return "\n" + strings.Join(slices.Sorted(maps.Keys(lines)), "")
}
