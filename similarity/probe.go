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
	ceiling float64 // when counting, a key above this is surely closer than least
	count   int
	lows    []float64 // a min-heap of the k largest lower bounds
	pending []candidate
	best    []scored
}

// A goal says which rows a probe is after.
type goal struct {
	k     int
	least float64 // the least closeness
	keep  func(row int) bool
	// counting asks only for the number of rows that are strictly closer than least.
	counting bool
}

type candidate struct {
	row       int
	low, high float64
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

// keyRange returns bounds on the key of any row with the given closeness.
func (r *rule) keyRange(closeness float64) (low, high float64) {
	key := r.signed(closeness)
	if r.toKey != nil {
		key = r.toKey(key)
	}
	if math.IsInf(key, 0) {
		return math.Inf(-1), math.Inf(1)
	}
	margin := tolerance*math.Abs(key) + 1e-300
	if r.form == cosineForm {
		margin = tolerance
	}
	return key - margin, key + margin
}

// start readies p, whose goal is set, for the first row.
func (p *probe) start(r *rule) {
	p.floor, p.ceiling = r.keyRange(p.least)
	p.lows, p.pending, p.best, p.count = p.lows[:0], p.pending[:0], p.best[:0], 0
}

func (p *probe) allows(row int) bool {
	return !slices.Contains(p.omit, row) && (p.keep == nil || p.keep(row))
}

// offer takes note of a row whose key lies between low and high. Low may be NaN.
func (w *worker) offer(p *probe, row int, low, high float64) {
	if high <= p.floor || !p.allows(row) {
		return
	}
	switch {
	case p.counting && low > p.ceiling:
		p.count++
		return
	case p.k < w.rows && low > p.floor:
		p.raise(low)
	}
	p.pending = append(p.pending, candidate{row, low, high})
	if len(p.pending)/4 > min(p.k, 1024)+64 {
		before := len(p.pending)
		p.pending = slices.DeleteFunc(p.pending, func(c candidate) bool { return c.high < p.floor })
		if len(p.pending) > before/2 {
			w.settle(p)
		}
	}
}

// raise puts low, which is above the floor, in the heap.
func (p *probe) raise(low float64) {
	if len(p.lows) < p.k {
		if p.lows = append(p.lows, low); len(p.lows) == p.k {
			slices.Sort(p.lows)
			p.floor = max(p.floor, p.lows[0])
		}
		return
	}
	heap, i := p.lows, 0
	for child := 1; child < len(heap); i, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1] < heap[child] {
			child++
		}
		if heap[child] >= low {
			break
		}
		heap[i] = heap[child]
	}
	heap[i] = low
	p.floor = max(p.floor, heap[0])
}

// settle scores the pending rows that are still in the race. The likeliest go
// first, since their scores lift the floor past many of the others.
func (w *worker) settle(p *probe) {
	likely := p.floor
	for _, c := range p.pending {
		if c.low >= likely {
			w.consider(p, c.row)
		}
	}
	if len(p.lows) == p.k {
		p.trim()
		low, _ := w.keyRange(p.least)
		p.floor = max(p.floor, low)
	}
	for _, c := range p.pending {
		if !(c.low >= likely) && c.high >= p.floor {
			w.consider(p, c.row)
		}
	}
	p.pending = p.pending[:0]
}

func (w *worker) consider(p *probe, row int) {
	p.admit(row, w.signed(w.compare(&p.vector, w.shaped(&w.row, row))))
}

// admit takes note of an allowed row whose closeness is known.
func (p *probe) admit(row int, closeness float64) {
	switch {
	case closeness < p.least:
	case !p.counting:
		if p.best = append(p.best, scored{row, closeness}); len(p.best)/2 > p.k+8 {
			p.trim()
		}
	case closeness > p.least:
		p.count++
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
