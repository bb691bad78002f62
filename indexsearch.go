package semspace

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/semspace/semspace/internal/kernel"
	"github.com/semspace/semspace/internal/parallel"
	"github.com/semspace/semspace/similarity"
)

// leastScore is above what rounding leaves of the cosine of unrelated documents.
const leastScore = 1e-5

type query struct {
	latent []float32 // nil if it is zero
	wide   similarity.Query
	exact  []weightedWord
	unit   float64 // brings both parts to a length of 1, as wide is already
	self   place   // the document that is no answer, if any
}

func newQuery(e encoded, row int) query {
	squared := 1.0
	for _, w := range e.exact[row] {
		squared += regained(w.weight)
	}
	q := query{exact: e.exact[row], unit: 1 / math.Sqrt(squared)}
	if latent := e.latentRow(row); slices.ContainsFunc(latent, func(v float32) bool { return v != 0 }) {
		wide := make([]float64, len(latent))
		kernel.Scale(wide, latent, q.unit)
		q.latent, q.wide = latent, similarity.Vector(wide)
	}
	return q
}

// search returns the n best documents. Earlier ones win ties.
func (v view) search(ctx context.Context, q query, n int) ([]Match, error) {
	if n < 1 {
		return nil, fmt.Errorf("semspace: the number of matches must be at least 1, not %d", n)
	}
	searchers, alone := make([]searcher, parallel.Workers(ctx)), parallel.WithWorkers(ctx, 1)
	for i := range searchers {
		searchers[i] = searcher{view: v, query: q, n: n, least: leastScore}
	}
	err := parallel.For(ctx, len(v.segments), func(worker, i int) error { return searchers[worker].scan(alone, i) })
	if err != nil {
		return nil, err
	}
	all := &searchers[0]
	for _, other := range searchers[1:] {
		all.best = append(all.best, other.best...)
	}
	all.trim()
	matches := make([]Match, len(all.best))
	for i, h := range all.best {
		matches[i] = Match{v.segments[h.segment].ids[h.row], min(h.score, 1)}
	}
	return matches, nil
}

// A searcher collects the best documents of the segments that one worker scans.
type searcher struct {
	view
	query
	n     int
	best  []hit
	least float64   // the score that a document must reach
	sums  []overlap // by row; zero between scans
}

// An overlap sums up the exact words that a document shares with the query.
type overlap struct{ product, regained float64 }

type hit struct {
	segment, row int
	score        float64
}

// scan scores every document that shares an exact word with the query. The others
// have only the latent part to go by, so a search among those finds their best.
func (r *searcher) scan(ctx context.Context, number int) error {
	s := r.segments[number]
	allowed := func(row int) bool { return r.has(s, row) && r.self != place{s, row} }
	offer := func(row int, o overlap) {
		if r.latent != nil {
			o.product += float64(kernel.For[float32]().Dot(r.latent, s.latentRow(row)))
		}
		if score := o.product * r.unit / math.Sqrt(1+o.regained); score >= r.least {
			if r.best = append(r.best, hit{number, row, score}); len(r.best)/2 > r.n {
				r.trim()
			}
		}
	}
	sharing := r.sumExact(s)
	for _, row := range sharing {
		if allowed(row) {
			offer(row, r.sums[row])
		}
	}
	if r.latent != nil {
		near, err := s.dense.Neighbors(ctx, r.wide, similarity.Options{
			K: r.n, Threshold: new(r.least - leastScore/2),
			Keep: func(row int) bool { return allowed(row) && (sharing == nil || r.sums[row].product == 0) },
		})
		if err != nil {
			return err
		}
		for _, found := range near {
			offer(found.Row, overlap{})
		}
	}
	for _, row := range sharing {
		r.sums[row] = overlap{}
	}
	if len(r.best) >= r.n && len(r.best) <= segmentRows { // a higher bar speeds up the next segment
		r.trim()
	}
	return nil
}

// sumExact sets the sums of the rows that share an exact word with the query, and returns those rows.
func (r *searcher) sumExact(s *segment) (rows []int) {
	for _, w := range r.exact {
		for _, p := range s.postings[w.word] {
			if len(r.sums) < len(s.ids) {
				r.sums = make([]overlap, len(s.ids))
			}
			sum, weight := &r.sums[p.row], float64(p.weight)
			term := w.weight * weight
			if term == 0 {
				continue
			}
			if sum.product == 0 {
				rows = append(rows, int(p.row))
			}
			*sum = overlap{sum.product + term, sum.regained + regained(weight)}
		}
	}
	return rows
}

// trim sorts the best documents and keeps n of them.
func (r *searcher) trim() {
	slices.SortFunc(r.best, func(a, b hit) int { return cmp.Or(cmp.Compare(b.score, a.score), a.segment-b.segment, a.row-b.row) })
	if len(r.best) >= r.n {
		r.best, r.least = r.best[:r.n], r.best[r.n-1].score
	}
}
