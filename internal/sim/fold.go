package sim

import (
	"regexp"
	"slices"
	"strings"

	"github.com/warptest/warptest/internal/backend"
)

// explainAll turns a launch's reports into findings, in order of line: one for
// each class at each line or pair of lines, less those that are allowed.
func (l *launch) explainAll(reports []report) []error {
	type key struct {
		class     backend.Class
		at, other place
	}
	var findings []*backend.Finding
	keys := map[*backend.Finding]key{}
	seen := map[key]bool{}
	racing := map[place]bool{}
	for _, r := range reports {
		finding := l.explain(r)
		k := key{class: finding.Class, at: place{finding.File, finding.Line}}
		allowed := l.allows(finding)
		if r.other.site != 0 {
			other := l.placeOf(r.other.site)
			allowed = allowed || l.lineAllows(other, finding.Class)
			if k.other = other; other.compare(k.at) < 0 {
				k.at, k.other = other, k.at
			}
		}
		if r.problem == race || r.problem == warpRace {
			racing[k.at], racing[k.other] = true, true
		}
		if allowed && r.fatal {
			finding.Details = append(finding.Details, "this ended the launch, so it cannot be allowed")
		}
		if (allowed || seen[k]) && !r.fatal {
			seen[k] = true
			continue
		}
		seen[k], keys[finding] = true, k
		findings = append(findings, finding)
	}

	// A race with other warps covers the one inside a warp, and explains a read that came too early.
	findings = slices.DeleteFunc(findings, func(f *backend.Finding) bool {
		k := keys[f]
		return k.class == backend.WarpRace && seen[key{backend.Race, k.at, k.other}] ||
			k.class == backend.Uninitialized && racing[k.at]
	})
	slices.SortStableFunc(findings, func(a, b *backend.Finding) int { return place{a.File, a.Line}.compare(place{b.File, b.Line}) })
	errs := make([]error, len(findings))
	for i, finding := range findings {
		errs[i] = finding
	}
	return errs
}

func (l *launch) allows(f *backend.Finding) bool {
	return slices.Contains(l.Allowed, f.Class) || l.lineAllows(place{f.File, f.Line}, f.Class)
}

var allowComment = regexp.MustCompile(`warptest:allow\s+([\w-]+(?:\s*,\s*[\w-]+)*)`)

func (l *launch) lineAllows(at place, class backend.Class) bool {
	match := allowComment.FindStringSubmatch(l.module.image.Source.Line(at.file, at.line))
	return match != nil && slices.Contains(strings.Fields(strings.ReplaceAll(match[1], ",", " ")), string(class))
}
