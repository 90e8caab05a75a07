package pattern

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDescribe(t *testing.T) {
	const n, side = 64, 8
	for want, c := range map[string]struct {
		columns int
		wrong   func(i int) bool
	}{
		"every element":                          {0, func(int) bool { return true }},
		"element 5":                              {0, func(i int) bool { return i == 5 }},
		"the last element":                       {0, func(i int) bool { return i == 63 }},
		"the last 24 elements":                   {0, func(i int) bool { return i >= 40 }},
		"the first 3 elements":                   {0, func(i int) bool { return i < 3 }},
		"elements 4 to 9":                        {0, func(i int) bool { return 4 <= i && i <= 9 }},
		"elements 0 and 63":                      {0, func(i int) bool { return i%63 == 0 }},
		"one element in every 16, from 15 to 63": {0, func(i int) bool { return i%16 == 15 }},
		"4 elements in every 31, from 0 to 63":   {0, func(i int) bool { return i%31 < 4 }},
		"scattered from element 1 to 9":          {0, func(i int) bool { return i == 1 || i == 2 || i == 4 || i == 9 }},
		"the last 2 rows":                        {side, func(i int) bool { return i/side >= 6 }},
		"column 0":                               {side, func(i int) bool { return i%side == 0 }},
		"the last 3 columns of rows 1 to 2":      {side, func(i int) bool { return i%side >= 5 && (i/side == 1 || i/side == 2) }},
		"everything but the diagonal":            {side, func(i int) bool { return i/side != i%side }},
		"the last 11 elements":                   {side, func(i int) bool { return i >= 53 }},
	} {
		var indices []int
		for i := range n {
			if c.wrong(i) {
				indices = append(indices, i)
			}
		}
		assert.Equal(t, want, Describe(indices, n, c.columns))
	}
}
