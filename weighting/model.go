package weighting

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
)

// A step is the options of one of this package's reducers.
type step interface {
	dsm.Reducer
	// kind names the step in a file.
	kind() string
	// check rejects bad options.
	check() error
	// needsCounts reports whether negative cells are refused.
	needsCounts() bool
	// learn gathers from the training rows what apply needs.
	learn(ctx context.Context, in *input) (statistics, error)
	// apply weights rows, whether they are the training rows or new ones.
	apply(ctx context.Context, in *input, s statistics) (dsm.Vectors, error)
}

// statistics are what a step freezes. Each step sets the fields that it needs.
type statistics struct {
	weights []float64 // for each slot, what its cells are multiplied by or compared with
	logs    []float64 // for each slot, the logarithm of the weight
	centres []float64 // for each slot, the mean that Scale subtracts
	totals  []float64 // for each slot, the marginal frequency
	kept    []int32   // the columns that Select keeps
	size    float64   // the sample size, or the size of an average document
}

// A Model is a fitted weighting. It is safe for concurrent use.
type Model struct {
	step    step
	layout  layout
	stats   statistics
	vectors dsm.Vectors
}

var _ dsm.Trimmer = (*Model)(nil)

func fit(ctx context.Context, s step, a mat.Matrix) (*Model, error) {
	if err := errors.Join(s.check(), ctx.Err()); err != nil {
		return nil, err
	}
	in, err := trainingInput(ctx, a, s.needsCounts())
	if err != nil {
		return nil, err
	}
	m := &Model{step: s, layout: in.layout}
	if m.stats, err = s.learn(ctx, in); err == nil {
		m.vectors, err = s.apply(ctx, in, m.stats)
	}
	if err != nil {
		// A negative cell spoils the statistics, so the failure may have shown elsewhere.
		if s.needsCounts() && ctx.Err() == nil {
			if negative := checkCounts(in.matrix); negative != nil {
				return nil, negative
			}
		}
		return nil, err
	}
	return m, nil
}

// reduce is fit for callers that return an interface, which must be nil on failure.
func reduce(ctx context.Context, s step, a mat.Matrix) (dsm.Model, error) {
	m, err := fit(ctx, s, a)
	if err != nil {
		return nil, err
	}
	return m, nil
}

// Vectors returns the training rows, weighted.
func (m *Model) Vectors() dsm.Vectors { return m.vectors }

// Project weights new rows by the statistics of the training rows. A column
// that the model has not seen counts in a row's marginal, or a document's
// length, and is then dropped. Weightings of counts treat a column
// that was empty in training likewise, since they know nothing about it.
func (m *Model) Project(ctx context.Context, rows mat.Matrix) (dsm.Vectors, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	in, err := m.layout.match(ctx, rows, m.step.needsCounts())
	if err != nil {
		return nil, err
	}
	return m.step.apply(ctx, in, m.stats)
}

// Trim returns a model that projects as m does and has no vectors.
func (m *Model) Trim() dsm.Model {
	trimmed := *m
	trimmed.vectors = nil
	return &trimmed
}

// Options returns the reducer that was fitted, such as a [TFIDF].
func (m *Model) Options() dsm.Reducer { return m.step }

// Kept returns the numbers of the columns that a [Select] has kept, in rising
// order. It returns nil for the other reducers, which keep every column.
func (m *Model) Kept() []int { return asInts(m.stats.kept) }

func asInts(columns []int32) (ints []int) {
	for _, j := range columns {
		ints = append(ints, int(j))
	}
	return ints
}

// checkChoice rejects a value that is neither empty nor one of the choices.
func checkChoice[Name ~string](what string, value Name, choices []Name) error {
	if value == "" || slices.Contains(choices, value) {
		return nil
	}
	return fmt.Errorf("weighting: unknown %s %q: choose from %q", what, value, choices)
}

// checkRange rejects a value outside [lo, hi], or NaN. The rule describes the range.
func checkRange(what string, value, lo, hi float64, rule string) error {
	if lo <= value && value <= hi {
		return nil
	}
	return fmt.Errorf("weighting: %s is %v: it must be %s", what, value, rule)
}
