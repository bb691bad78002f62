package nmf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/kernel"
	"github.com/semspace/semspace/internal/krylov"
	"github.com/semspace/semspace/internal/linalg"
)

// ErrNotConverged is wrapped by the error of a fit that missed its tolerance.
var ErrNotConverged = krylov.ErrNotConverged

const (
	defaultRank       = 20
	defaultTol        = 1e-4
	defaultIterations = 5000

	window   = 10   // iterations over which progress is judged
	rounding = 2e-7 // what float32 arithmetic alone can change a loss by
)

type dense = linalg.Dense[float32]

// A solver lowers one kind of loss on one input. It holds Hᵀ, so that both
// factors have a row for each row or column of the input.
type solver interface {
	// prepare allocates the workspace. It returns the loss of a model that has found no structure.
	prepare(ctx context.Context, rank int) (baseline float64, err error)
	// begin sets the factors from a start, and frees its memory.
	begin(ctx context.Context, from start) (h *iterate, err error)
	// step improves W and then the trial Hᵀ. The loss of the result is at most the one returned.
	step(ctx context.Context, momentum float32) (loss float64, err error)
	// model returns a model of the kept Hᵀ, as yet without vectors.
	model(ctx context.Context) (*Model, error)
	// release frees the workspace.
	release()
}

// A plan is the options that all losses share.
type plan struct {
	rank, starts, maxIterations int
	init                        Init
	seed                        uint64
	tol                         float64
	stop                        func(iteration int, loss float64) bool
}

// check tests the options against the input and fills in defaults.
func (p *plan) check(in *input) error {
	side := min(in.rows, in.cols)
	p.rank, p.starts = cmp.Or(p.rank, min(defaultRank, side)), cmp.Or(p.starts, 1)
	p.tol, p.maxIterations = cmp.Or(p.tol, defaultTol), cmp.Or(p.maxIterations, defaultIterations)
	switch {
	case in.square == 0:
		return fmt.Errorf("the %d × %d matrix is empty: it has no cell above zero", in.rows, in.cols)
	case p.rank < 0 || p.rank > side:
		return fmt.Errorf("rank %d is out of range: a %d × %d matrix allows 1 to %d", p.rank, in.rows, in.cols, side)
	case float64(p.rank)*float64(in.rows+in.cols) > maxElements:
		return fmt.Errorf("factors of rank %d for a %d × %d matrix are past the limit of %d elements", p.rank, in.rows, in.cols, int64(maxElements))
	case p.init != NNDSVD && p.init != Random:
		return fmt.Errorf("Init is %d, but must be Automatic, NNDSVD or Random", p.init)
	case p.starts < 0 || p.maxIterations < 0:
		return errors.New("the numbers of starts and iterations must not be negative")
	case !(0 < p.tol && p.tol <= 0.1):
		return fmt.Errorf("tolerance %g is out of range: it must be above 0 and at most 0.1", p.tol)
	}
	return nil
}

// maxElements bounds W and H together: 64 GiB, as for any dense space.
const maxElements = 1 << 34

// fit keeps the best of the starts, and ends by projecting the input.
func (p plan) fit(ctx context.Context, in *input, s solver) (*Model, error) {
	if err := cmp.Or(p.check(in), ctx.Err()); err != nil {
		return nil, err
	}
	best, err := p.search(ctx, in, s)
	if err != nil {
		return nil, err
	}
	if err := best.place(ctx, in); err != nil {
		return nil, err
	}
	return best, nil
}

func (p plan) search(ctx context.Context, in *input, s solver) (best *Model, err error) {
	defer s.release()
	baseline, err := s.prepare(ctx, p.rank)
	if err != nil {
		return nil, err
	}
	for n := range p.starts {
		from, err := p.start(ctx, in, n)
		if err != nil {
			return nil, err
		}
		h, err := s.begin(ctx, from)
		if err != nil {
			return nil, err
		}
		losses, converged, err := p.descend(ctx, s, h, baseline)
		if err != nil {
			return nil, err
		}
		if best == nil || losses[len(losses)-1] < best.losses[len(best.losses)-1] {
			if best, err = s.model(ctx); err != nil {
				return nil, err
			}
			best.losses, best.fit.Converged, best.fit.Tol = losses, converged, p.tol
		}
	}
	return best, nil
}

// descend iterates from one start. After a step that lowers the loss, H moves on
// in the same direction, and further each time. A step that does not is undone
// and followed by a plain one, so the loss of the H that is kept never rises.
func (p plan) descend(ctx context.Context, s solver, h *iterate, baseline float64) (losses []float64, converged bool, err error) {
	least, momentum, next, ceiling := math.Inf(1), float32(0), float32(0.5), float32(1)
	for len(losses) < p.maxIterations {
		loss, err := s.step(ctx, momentum)
		switch {
		case err != nil:
			return nil, false, err
		case math.IsNaN(loss) || math.IsInf(loss, 0):
			return nil, false, errors.New("the loss is not finite")
		case loss <= least:
			least, momentum = loss, next
			next, ceiling = min(ceiling, 1.05*next), min(1, 1.01*ceiling)
			err = h.advance(ctx, momentum)
		default:
			if momentum > 0 {
				next, ceiling = momentum/1.5, momentum
			}
			momentum = 0
			err = h.retreat(ctx)
		}
		if err != nil {
			return nil, false, err
		}
		losses = append(losses, max(0, least))
		dsm.Report(ctx, dsm.Progress{Stage: "nmf", Done: int64(len(losses))})
		stopped := p.stop != nil && p.stop(len(losses), max(0, least))
		if converged = p.settled(losses, baseline); converged || stopped {
			return losses, converged, nil
		}
	}
	return nil, false, fmt.Errorf("%w to the tolerance %g within %d iterations; allow more, or loosen the tolerance", ErrNotConverged, p.tol, p.maxIterations)
}

// settled measures progress against what is explained as well as what is not, so
// that the slow first steps away from a structureless start do not pass for the last.
func (p plan) settled(losses []float64, baseline float64) bool {
	if len(losses) <= window {
		return false
	}
	last := losses[len(losses)-1]
	return losses[len(losses)-1-window]-last <= max(rounding, window*p.tol*min(last, baseline-last))
}

// An iterate is a factor that is extrapolated between steps.
type iterate struct {
	kept, trial dense
	// least is the share of an element that extrapolation must leave.
	least float32
}

func newIterate(rows, cols int, least float32) *iterate {
	return &iterate{linalg.NewDense[float32](rows, cols), linalg.NewDense[float32](rows, cols), least}
}

// advance keeps the trial, and moves it on by a share of its last step.
func (x *iterate) advance(ctx context.Context, momentum float32) error {
	return linalg.EachRowRange(ctx, x.kept, func(lo, hi int) {
		kernel.Extrapolate(x.kept.RowRange(lo, hi).Data, x.trial.RowRange(lo, hi).Data, momentum, x.least)
	})
}

// retreat drops the trial.
func (x *iterate) retreat(ctx context.Context) error {
	return linalg.CopyParallel(ctx, x.trial, x.kept)
}

func (x *iterate) release() {
	if x != nil {
		x.kept.Release()
		x.trial.Release()
	}
}

// named puts the package's name before an error.
func named(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("nmf: %w", err)
}

// asModel keeps a nil pointer out of the interface.
func asModel[M dsm.Model](m M, err error) (dsm.Model, error) {
	if err != nil {
		return nil, err
	}
	return m, nil
}
