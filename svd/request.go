package svd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/krylov"
	"github.com/semspace/semspace/internal/linalg"
)

// ErrNotConverged is wrapped by the error of a solver that missed its tolerance.
var ErrNotConverged = krylov.ErrNotConverged

const (
	defaultRank      = 300
	defaultRankLimit = 2000 // when a share is asked for
	defaultRestarts  = 1000
)

// A request is the options of any solver in this package.
type request struct {
	krylov.Problem
	share float64
	power *float64
	skip  int
	start *Model
}

// check tests the options against the shape of the input and fills in defaults.
func (r *request) check(rows, cols int) (view, error) {
	side := min(rows, cols)
	if r.Rank == 0 {
		if r.Rank = min(defaultRank, side); r.share != 0 {
			r.Rank = min(defaultRankLimit, side)
		}
	}
	switch {
	case r.Rank < 0 || r.Rank > side:
		return view{}, fmt.Errorf("svd: rank %d is out of range: a %d × %d matrix allows 1 to %d", r.Rank, rows, cols, side)
	case !(0 <= r.share && r.share <= 1):
		return view{}, fmt.Errorf("svd: the share %g is out of range: it must be from 0 to 1", r.share)
	case !r.Approximate && !(1e-12 <= r.Tol && r.Tol <= 0.1):
		return view{}, fmt.Errorf("svd: tolerance %g is out of range: it must be from 1e-12 to 0.1", r.Tol)
	case r.MaxRestarts < 0:
		return view{}, fmt.Errorf("svd: MaxRestarts is %d, but must not be negative", r.MaxRestarts)
	case r.Sketch != nil && min(r.Sketch.Oversample, r.Sketch.Iterations) < 0:
		return view{}, errors.New("svd: oversampling and iterations must not be negative")
	}
	r.MaxRestarts = cmp.Or(r.MaxRestarts, defaultRestarts)
	v := view{Rank: r.Rank, Skip: r.skip, Power: 1}
	if r.power != nil {
		v.Power = *r.power
	}
	return v, v.check(r.Rank)
}

func (r request) fit(ctx context.Context, in input) (*Model, error) {
	src, err := newSource(in)
	if err != nil {
		return nil, err
	}
	v, err := r.check(src.rows.size, src.cols.size)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	if err := in.prepare(ctx, src, r.Rank); err != nil {
		return nil, err
	}
	defer src.release()
	if r.Start, err = src.guesses(ctx, r.start); err != nil {
		return nil, err
	}
	solve := r.solve
	if r.share > 0 {
		solve = r.solveForShare
	}
	result, err := solve(ctx, src)
	if err != nil {
		return nil, fmt.Errorf("svd: %w", err)
	}
	v.Rank = len(result.Values)
	if err := v.check(v.Rank); err != nil {
		return nil, err
	}
	f, err := src.factors(result)
	if err == nil && r.Approximate && src.flipped {
		f.placed, err = src.place(ctx, result.Triplets)
	}
	if err == nil {
		err = f.fixSigns(ctx)
	}
	if err != nil {
		return nil, err
	}
	report(ctx, 1, 1)
	return &Model{factors: *f, view: v}, nil
}

func (r request) solve(ctx context.Context, src *source) (krylov.Result, error) {
	r.Double, r.Careful, r.Single = src.double, src.careful, src.single
	r.Ratio, r.Cancelled = src.ratio, src.cancelled
	if r.Approximate {
		r.Tol = looseTol(r.Rank)
	}
	r.SkipU = src.derivesV(r.Rank)
	r.Progress = func(done, total int) { report(ctx, done, total) }
	return krylov.Solve(ctx, r.Problem)
}

// solveForShare raises the rank until the share is reached. Values only fall, so
// the last one found bounds the rank from below.
func (r request) solveForShare(ctx context.Context, src *source) (krylov.Result, error) {
	const (
		firstRank = 32
		rounding  = 1e-9 // of a sum of shares
	)
	if src.norm < 0 {
		return krylov.Result{}, errors.New("a share needs an operator that knows its squared norm")
	}
	limit, total := r.Rank, src.norm*src.norm
	for r.Rank = min(firstRank, limit); ; {
		result, err := r.solve(ctx, src)
		if err != nil {
			return result, err
		}
		missing := (r.share - rounding) * total
		for i, value := range result.Values {
			if missing -= value * value; missing <= 0 {
				return leading(result, i+1), nil
			}
		}
		last := result.Values[r.Rank-1]
		if rows, cols := src.double.Dims(); last == 0 || r.Rank == min(rows, cols) {
			return result, nil // nothing is left but rounding error
		}
		needed := float64(r.Rank) + math.Ceil(missing/(last*last))
		if needed > float64(limit) {
			return result, fmt.Errorf("a share of %g needs a rank of at least %.0f, past the limit of %d; rank %d keeps %.3g",
				r.share, needed, limit, r.Rank, r.share-missing/total)
		}
		result.U.Release()
		result.V.Release()
		r.Rank = min(limit, max(3*r.Rank/2, int(needed*1.5)))
	}
}

func leading(r krylov.Result, rank int) krylov.Result {
	cut := func(m dense) dense {
		if m.Cols <= rank {
			return m
		}
		defer m.Release()
		return linalg.Convert[float64](m.ColRange(0, rank))
	}
	r.Values, r.Residuals, r.U, r.V = r.Values[:rank], r.Residuals[:rank], cut(r.U), cut(r.V)
	return r
}

func report(ctx context.Context, done, total int) {
	dsm.Report(ctx, dsm.Progress{Stage: "svd", Done: int64(done), Total: int64(total)})
}

// withVectors finishes a Reduce method.
func withVectors(ctx context.Context, model *Model, err error) (dsm.Model, error) {
	if err == nil {
		_, err = model.Space(ctx)
	}
	if err != nil {
		return nil, err
	}
	return model, nil
}
