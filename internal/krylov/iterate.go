package krylov

import (
	"context"
	"fmt"

	"github.com/semspace/semspace/internal/kernel"
	"github.com/semspace/semspace/internal/linalg"
)

// iterate runs one process, clear of the pairs already found, until it has every
// pair that belongs among the k largest, and at least its own first one.
func iterate[T linalg.Float](ctx context.Context, s *solver, op linalg.Operator[T], found pairs) (pairs, error) {
	locked, err := linalg.ToBasis[T](ctx, found.vectors)
	if err != nil {
		return pairs{}, err
	}
	lanes := kernel.Lanes[T]()
	capacity := min(s.capacity(lanes), (s.cols-len(found.values))/lanes-1)
	pr := newProcess(s, op, locked, capacity)
	defer pr.release()
	guesses := s.Start
	s.Start = dense{} // later runs are there to find what earlier ones missed
	if err := pr.start(ctx, guesses); err != nil {
		return pairs{}, err
	}
	keep := min(linalg.RoundUp(s.Rank+(capacity*lanes-s.Rank)/3, lanes), (capacity-1)*lanes)
	plan, wait := newSchedule(s, lanes), probation{solver: s, lanes: lanes}
	for restarts := 0; ; {
		for steps := plan.steps; steps > 0 && !pr.full(); steps-- {
			if err := pr.step(ctx); err != nil {
				return pairs{}, err
			}
			plan.stepped()
		}
		n := min(s.Rank, pr.size())
		if pr.full() {
			n = keep
		}
		r, err := pr.approximate(ctx, n)
		if err != nil {
			return pairs{}, err
		}
		wanted, converged, err := s.assess(r, found.values)
		if err == nil && converged == wanted && wait.lasts(r.values, wanted, plan.done/lanes) {
			converged--
		}
		switch {
		case err != nil:
			return pairs{}, err
		case converged == wanted:
			vectors, err := pr.v.Times(ctx, r.vectors.ColRange(0, wanted))
			return pairs{r.values[:wanted], vectors, r.residuals[:wanted]}, err
		case pr.full():
			if restarts++; restarts > s.MaxRestarts {
				return pairs{}, fmt.Errorf("%w: %d of %d triplets met the tolerance within %d restarts", ErrNotConverged, converged, wanted, s.MaxRestarts)
			}
			if err := pr.restart(ctx, r); err != nil {
				return pairs{}, err
			}
		}
		plan.update(pr.size(), converged, wanted)
	}
}

// capacity returns the most blocks in a basis. Flat spectra, such as those of
// PPMI matrices, converge with under four vectors for each triplet; the steep
// ones that need float64 take fewer.
func (s *solver) capacity(lanes int) int {
	perTriplet := 3
	if s.method == gramSingle {
		perTriplet = 4
	}
	return (perTriplet*s.Rank+192)/lanes + 1
}

// assess returns how many of the pairs in r are needed, beside the values found
// before, and how many of those have converged.
func (s *solver) assess(r ritz, found []float64) (wanted, converged int, err error) {
	// The lower half of the estimates is still far too small to judge the spread by.
	wanted, largest, least := s.Rank, r.values[0], r.values[min(s.Rank, len(r.values)/2)-1]
	if found != nil {
		wanted = max(1, entering(found, r.values, s.Rank))
		largest, least = max(largest, found[0]), found[s.Rank-1]
	}
	if err := s.check(s.method, largest, least); err != nil {
		return 0, 0, err
	}
	for i, residual := range r.residuals[:min(wanted, len(r.residuals))] {
		value := r.values[i]
		if found != nil {
			value = max(value, least)
		}
		if residual <= s.margin*s.bound(s.Tol, value, largest) {
			converged++
		}
	}
	if converged == wanted && found == nil {
		err = s.check(s.method, largest, r.values[wanted-1])
	}
	return wanted, converged, err
}
