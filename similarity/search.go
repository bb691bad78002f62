package similarity

import (
	"context"
	"errors"
	"fmt"
	"math"
)

// A Neighbor is a row that a search has found.
type Neighbor struct {
	Row   int
	Label string // the row's label, or else its number as text
	Score float64
}

// Options say which neighbours a search returns. The zero value asks for the ten closest.
type Options struct {
	// K is the most neighbours of one query. The default is 10, or no limit if there is a Threshold.
	K int
	// Threshold, if set, is the least similarity or the largest distance of a neighbour.
	Threshold *float64
	// Keep, if set, picks the rows that may be neighbours. It may be called concurrently.
	Keep func(row int) bool
}

// Neighbors returns the rows closest to q, the closest first. Earlier rows win ties.
func (x *Index) Neighbors(ctx context.Context, q Query, o Options) ([]Neighbor, error) {
	g, err := x.goal(o)
	if err != nil {
		return nil, err
	}
	r, err := x.route(ctx, 1)
	if err != nil {
		return nil, err
	}
	l := x.lookup()
	defer l.release()
	l.query = q
	if err := l.run(ctx, 1, g, r); err != nil {
		return nil, err
	}
	return x.named(l.found), nil
}

// A lookup is the job of a single query. The index keeps them between calls.
type lookup struct {
	*job
	query Query
	found []Neighbor
}

func (x *Index) lookup() *lookup {
	l, ok := x.lookups.Get().(*lookup)
	if !ok {
		l = new(lookup)
		l.job = x.newJob(
			func(w *worker, p *probe, _ int) error { return w.load(p, l.query) },
			func(p *probe, _ int) { l.found = x.merge(l.found, p) })
	}
	return l
}

func (l *lookup) release() {
	l.query, l.found = Query{}, nil
	l.index.lookups.Put(l)
}

// Batch returns what [Index.Neighbors] would for each query, many times faster.
func (x *Index) Batch(ctx context.Context, queries []Query, o Options) ([][]Neighbor, error) {
	return x.search(ctx, len(queries), o, func(w *worker, p *probe, i int) error { return w.load(p, queries[i]) })
}

// All returns the neighbours of every row.
func (x *Index) All(ctx context.Context, o Options) ([][]Neighbor, error) {
	return x.search(ctx, x.rows, o, func(w *worker, p *probe, i int) error { return w.load(p, Row(i)) })
}

func (x *Index) goal(o Options) (goal, error) {
	g := goal{k: o.K, least: math.Inf(-1), keep: o.Keep}
	switch {
	case o.K < 0:
		return g, fmt.Errorf("similarity: cannot find %d neighbours", o.K)
	case o.K > 0:
	case o.Threshold != nil:
		g.k = x.rows
	default:
		g.k = 10
	}
	g.k = max(1, min(g.k, x.rows))
	if o.Threshold != nil {
		if g.least = x.signed(*o.Threshold); math.IsNaN(g.least) {
			return g, errors.New("similarity: the threshold is NaN")
		}
	}
	return g, nil
}

func (x *Index) search(ctx context.Context, n int, o Options, load loader) ([][]Neighbor, error) {
	return x.collect(ctx, n, o, x.route, load)
}

// collect sends n probes along a route and lists the neighbours that they find.
func (x *Index) collect(ctx context.Context, n int, o Options, choose func(context.Context, int) (route, error), load loader) ([][]Neighbor, error) {
	g, err := x.goal(o)
	if err != nil {
		return nil, err
	}
	r, err := choose(ctx, n)
	if err != nil {
		return nil, err
	}
	if n > 1 && o.Keep != nil {
		kept := make([]bool, x.rows)
		for row := range kept {
			kept[row] = o.Keep(row)
		}
		g.keep = func(row int) bool { return kept[row] }
	}
	lists := make([][]Neighbor, n)
	if err := x.newJob(load, func(p *probe, i int) { lists[i] = x.merge(lists[i], p) }).run(ctx, n, g, r); err != nil {
		return nil, err
	}
	for _, list := range lists {
		x.named(list)
	}
	return lists, nil
}

// merge returns the best of the rows that p has found and of a list from other rows, in place of that list.
func (x *Index) merge(list []Neighbor, p *probe) []Neighbor {
	if len(list) > 0 {
		for _, found := range list {
			p.best = append(p.best, scored{found.Row, x.signed(found.Score)})
		}
		p.trim()
	}
	if list = list[:0]; cap(list) < len(p.best) {
		list = make([]Neighbor, 0, len(p.best))
	}
	for _, s := range p.best {
		list = append(list, Neighbor{Row: s.row, Score: x.signed(s.closeness)})
	}
	return list
}

// named sets the labels in a list, and returns it.
func (x *Index) named(list []Neighbor) []Neighbor {
	for i := range list {
		list[i].Label = x.label(list[i].Row)
	}
	return list
}
