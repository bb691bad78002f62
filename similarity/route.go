package similarity

import (
	"context"

	"github.com/semspace/semspace/internal/kernel"
)

// A route is a way for probes to meet rows. All routes give the same answers.
type route struct {
	group int // the number of probes that best travel together
	// scan offers or admits the rows from lo to hi to each probe.
	scan func(ctx context.Context, w *worker, probes []probe, lo, hi int) error
}

// An accelerator is the rows in a form that is faster to screen.
type accelerator struct {
	route
	postings *postings // of a sparse index
}

// patience is about the number of plain scans that cost as much as an accelerator.
const patience = 8

// Prepare builds the structure that speeds up searches: a byte for each dense
// value, or an inverted copy of a sparse matrix. Without it that happens by
// itself on the eighth query, so that a few never pay for it. Answers do not change.
func (x *Index) Prepare(ctx context.Context) error {
	_, err := x.accelerate(ctx, patience)
	return err
}

// accelerate returns the accelerator if there is one, or if n more queries make it worth building.
func (x *Index) accelerate(ctx context.Context, n int) (*accelerator, error) {
	if a := x.accelerator.Load(); a != nil {
		return a, nil
	}
	codable := x.dense != nil && x.byProduct() && x.cols <= kernel.MaxDepth
	if !codable && !x.bySparseSums() || x.asked.Add(int64(n)) < patience {
		return nil, nil
	}
	select {
	case x.building <- struct{}{}:
		defer func() { <-x.building }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if a := x.accelerator.Load(); a != nil {
		return a, nil
	}
	var a accelerator
	var err error
	if codable {
		a.route, err = x.denseRoute(ctx)
	} else if a.postings, err = x.invert(ctx); err == nil {
		a.route, err = x.sparseRoute(ctx, a.postings)
	}
	if err != nil {
		return nil, err
	}
	x.accelerator.Store(&a)
	return &a, nil
}

// byProduct reports whether keys follow from inner products.
func (x *Index) byProduct() bool { return x.form != noForm && x.shared == nil && x.cols > 0 }

func (x *Index) bySparseSums() bool { return x.sparse != nil && x.form != noForm }

// route chooses the way for n queries.
func (x *Index) route(ctx context.Context, n int) (route, error) {
	a, err := x.accelerate(ctx, n)
	switch {
	case err != nil:
		return route{}, err
	case a != nil:
		return a.route, nil
	case x.bySparseSums():
		return sumRoute(nil), nil
	}
	return route{plainGroup, scanPlainly}, nil
}

// plainGroup is a number of probes that fit the first-level cache at usual widths.
const plainGroup = 12

// scanPlainly scores every row.
func scanPlainly(ctx context.Context, w *worker, probes []probe, lo, hi int) error {
	return w.eachRow(ctx, lo, hi, func(row int, v *vector) {
		for i := range probes {
			if p := &probes[i]; p.allows(row) {
				p.admit(row, w.signed(w.compare(&p.vector, v)))
			}
		}
	})
}

// eachRow visits the rows from lo to hi, shaped.
func (w *worker) eachRow(ctx context.Context, lo, hi int, visit func(row int, v *vector)) error {
	for row := lo; row < hi; row++ {
		if row%64 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		visit(row, w.shaped(&w.row, row))
	}
	return nil
}
