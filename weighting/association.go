package weighting

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
)

// PPMI is positive pointwise mutual information, max(0, ln(O/E) − ln Shift),
// where O is a count and E the count expected by chance. It is the usual choice
// for word vectors, and short for an [Association] with the score [PMI].
type PPMI struct {
	// Smoothing is the power, at most 1, to which column frequencies are raised.
	// It curbs the weight of rare contexts; 0.75 is usual. The default is 1: none.
	Smoothing float64 `json:"smoothing,omitempty"`
	// Shift divides O/E, as that many negative samples do in skip-gram. The
	// default is 1: none.
	Shift float64 `json:"shift,omitempty"`
}

// Fit weights the counts in a. The model's options are an [Association].
func (p PPMI) Fit(ctx context.Context, a mat.Matrix) (*Model, error) {
	return fit(ctx, p.association(), a)
}

// Reduce implements [dsm.Reducer] as [PPMI.Fit] does.
func (p PPMI) Reduce(ctx context.Context, a mat.Matrix) (dsm.Model, error) {
	return reduce(ctx, p.association(), a)
}

func (p PPMI) association() Association {
	return Association{Score: PMI, Smoothing: p.Smoothing, Shift: p.Shift}
}

// Association replaces each count by a score of the count and its marginals,
// which are those of [dsm.Matrix.Marginals]. Cells of a row or column whose
// marginal is 0 score 0.
type Association struct {
	// Score is the measure to use. The default is [PMI].
	Score Score `json:"score,omitempty"`
	// Func is a measure of the caller's own, in place of Score. It is called
	// concurrently. A model that has one cannot be saved.
	Func func(Cell) float64 `json:"-"`
	// Signed keeps negative scores and scores the empty cells too, which for most
	// measures makes the result dense; more than 2²⁹ cells are then refused. By
	// default only nonzero counts are scored, and negative scores become 0.
	Signed bool `json:"signed,omitempty"`
	// Smoothing is the power s, at most 1, for which C gives way to Cˢ·ΣC/ΣCˢ in E.
	// The default is 1: none.
	Smoothing float64 `json:"smoothing,omitempty"`
	// Shift multiplies E. The default is 1: none.
	Shift float64 `json:"shift,omitempty"`
}

// Fit scores the counts in a.
func (o Association) Fit(ctx context.Context, a mat.Matrix) (*Model, error) { return fit(ctx, o, a) }

// Reduce implements [dsm.Reducer] as [Association.Fit] does.
func (o Association) Reduce(ctx context.Context, a mat.Matrix) (dsm.Model, error) {
	return reduce(ctx, o, a)
}

func (o Association) check() error {
	if o.Func != nil && o.Score != "" {
		return errors.New("weighting: set Score or Func, not both")
	}
	if o.measure().ignoresE && (cmp.Or(o.Smoothing, 1) != 1 || cmp.Or(o.Shift, 1) != 1) {
		return fmt.Errorf("weighting: the score %s takes neither smoothing nor a shift", o.Score)
	}
	return cmp.Or(
		checkChoice("score", o.Score, Scores()),
		checkRange("Smoothing", o.Smoothing, 0, 1, "from 0 to 1"),
		checkRange("Shift", o.Shift, 0, math.MaxFloat64, "positive and finite"),
	)
}

func (Association) needsCounts() bool { return true }

func (o Association) measure() measure {
	if o.Func != nil {
		return measure{value: o.Func, fills: true}
	}
	m := measures[cmp.Or(o.Score, PMI)]
	if o.Score == TScore && o.Signed {
		m.value = signedTScore
	}
	return m
}

// learn finds for each column the weight that turns R into E.
func (o Association) learn(ctx context.Context, in *input) (statistics, error) {
	f, err := in.marginals(ctx)
	if err != nil {
		return statistics{}, err
	}
	if f.Total == 0 && in.matrix.NNZ() > 0 {
		return statistics{}, errors.New("weighting: the matrix has counts, but its sample size is 0")
	}
	weights := make([]float64, len(f.Cols))
	if f.Total > 0 {
		for j, c := range f.Cols {
			weights[j] = c / f.Total
		}
	}
	if power := cmp.Or(o.Smoothing, 1); power != 1 {
		// Smoothing only moves weight between the columns. Those of a subset have less than 1.
		whole := floats.SumCompensated(weights)
		for j, share := range weights {
			weights[j] = math.Exp(power * math.Log(share)) // twice as fast as Pow
		}
		if sum := floats.SumCompensated(weights); sum > 0 {
			floats.Scale(whole/sum, weights)
		}
	}
	floats.Scale(cmp.Or(o.Shift, 1), weights)
	return statistics{weights: weights, logs: logsOfWeights(weights), totals: f.Cols, size: f.Total}, nil
}

func (o Association) apply(ctx context.Context, in *input, s statistics) (dsm.Vectors, error) {
	m, marginal := o.measure(), in.rowMarginals()
	isPPMI := o.Func == nil && cmp.Or(o.Score, PMI) == PMI && !o.Signed
	weigh := func(i int, slots []int32, counts, out []float64) error {
		r, err := marginal(i)
		if isPPMI && r > 0 && err == nil && ppmiRow(s.logs, math.Log(r), slots, counts, out) {
			return nil
		}
		if err = cmp.Or(checkCountsOfRow(in.matrix, i), err); err == nil && r > 0 {
			m.scoreRow(&s, o.Signed, r, slots, counts, out)
		}
		return err
	}
	if o.Signed && m.fills {
		return in.mapFilled(ctx, "a signed score", "use the sparse form, or fewer rows or columns", weigh)
	}
	return in.mapStored(ctx, weigh)
}

func (m measure) scoreRow(s *statistics, signed bool, r float64, slots []int32, counts, out []float64) {
	for k, j := range slots {
		o, weight := counts[k], s.weights[j]
		e := settle(o, r*weight)
		if weight == 0 || m.tests && !signed && o <= e {
			continue
		}
		score := m.value(Cell{O: o, E: e, R: r, C: s.totals[j], N: s.size})
		if score < 0 && !signed {
			continue
		}
		out[k] = score
	}
}
