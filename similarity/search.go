package similarity

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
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
	lists, err := x.search(ctx, 1, o, func(w *worker, p *probe, _ int) error { return w.load(p, q) })
	if err != nil {
		return nil, err
	}
	return lists[0], nil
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

// A loader makes p the probe of query i. It may change the goal of p.
type loader func(w *worker, p *probe, i int) error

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
	err = x.run(ctx, n, g, r, load, func(p *probe, i int) {
		if len(lists[i]) > 0 { // from other rows
			for _, found := range lists[i] {
				p.best = append(p.best, scored{found.Row, x.signed(found.Score)})
			}
			p.trim()
		}
		lists[i] = slices.Grow(lists[i][:0], len(p.best))
		for _, s := range p.best {
			lists[i] = append(lists[i], Neighbor{s.row, x.label(s.row), x.signed(s.closeness)})
		}
	})
	if err != nil {
		return nil, err
	}
	return lists, nil
}
