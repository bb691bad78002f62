package similarity

import (
	"cmp"
	"math"
	"slices"
)

// A probe is a query on its way through the rows, which it must meet in rising order.
//
// A screen offers it rows with bounds on their keys. Once k rows have a key of
// at least some floor, a later row whose key cannot pass that floor is out of
// the race. The few rows that are left at the end are scored exactly.
type probe struct {
	vector
	omit []int // rows that are no answer
	goal

	floor   float64
	lows    []float64 // a min-heap of the k largest lower bounds
	pending []candidate
	best    []scored
}

// A goal says which rows a probe is after.
type goal struct {
	k     int
	least float64 // the least closeness
	keep  func(row int) bool
}

type candidate struct {
	row  int
	high float64
}

// scored is a row and its closeness: the score, negated if that is a distance.
type scored struct {
	row       int
	closeness float64
}

func closestFirst(a, b scored) int {
	return cmp.Or(cmp.Compare(b.closeness, a.closeness), a.row-b.row)
}

// signed converts a score to a closeness, and back.
func (r *rule) signed(v float64) float64 {
	if r.distance {
		return 0 - v // never −0
	}
	return v
}

func (p *probe) start(g goal) {
	p.goal, p.floor = g, math.Inf(-1)
	p.lows, p.pending, p.best = p.lows[:0], p.pending[:0], p.best[:0]
}

func (p *probe) allows(row int) bool {
	return !slices.Contains(p.omit, row) && (p.keep == nil || p.keep(row))
}

// admit takes note of an allowed row whose closeness is known.
func (p *probe) admit(row int, closeness float64) {
	if closeness < p.least {
		return
	}
	if p.best = append(p.best, scored{row, closeness}); len(p.best)/2 > p.k+8 {
		p.trim()
	}
}

// trim sorts the best rows and keeps k of them.
func (p *probe) trim() {
	slices.SortFunc(p.best, closestFirst)
	if len(p.best) >= p.k {
		p.best = p.best[:p.k]
		p.least = p.best[p.k-1].closeness
	}
}
