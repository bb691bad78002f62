package weighting

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/csr"
)

// A Criterion names a measure of a column's worth.
type Criterion string

// The criteria of [Select].
const (
	// Frequency is the column's marginal frequency. It needs counts.
	Frequency Criterion = "frequency"
	// Nonzero is the number of nonzero cells: a term's document frequency.
	Nonzero Criterion = "nonzero"
	// Variance is the sample variance, empty cells included.
	Variance Criterion = "variance"
	// Information is the column's part, Σ O·ln(O/E)/N, of the mutual information
	// between rows and columns, in nats. It is high for a column that is frequent
	// and unevenly spread, and it needs counts.
	Information Criterion = "information"
)

// Criteria returns the criteria in alphabetical order.
func Criteria() []Criterion { return []Criterion{Frequency, Information, Nonzero, Variance} }

// Select keeps the best columns, in their order; [Model.Kept] lists them. A
// column that scores 0 is never kept, and keeping none is an error. A sparse
// result has the marginals of the whole matrix, so that an association score
// without smoothing is the same before and after selection.
type Select struct {
	// By is the criterion. The default is [Frequency].
	By Criterion `json:"by,omitempty"`
	// Min and Max bound the criterion, inclusively. A Max of 0 sets no bound.
	Min float64 `json:"min,omitempty"`
	Max float64 `json:"max,omitempty"`
	// Top keeps only so many of the columns within the bounds; earlier ones win
	// ties. The default is all of them.
	Top int `json:"top,omitempty"`
}

// Fit selects columns of a.
func (o Select) Fit(ctx context.Context, a mat.Matrix) (*Model, error) { return fit(ctx, o, a) }

// Reduce implements [dsm.Reducer] as [Select.Fit] does.
func (o Select) Reduce(ctx context.Context, a mat.Matrix) (dsm.Model, error) {
	return reduce(ctx, o, a)
}

func (o Select) check() error {
	if o.Max != 0 && o.Max < o.Min {
		return fmt.Errorf("weighting: Max, %v, is below Min, %v", o.Max, o.Min)
	}
	return cmp.Or(
		checkChoice("criterion", o.By, Criteria()),
		checkRange("Min", o.Min, 0, math.MaxFloat64, "finite and not negative"),
		checkRange("Max", o.Max, 0, math.MaxFloat64, "finite and not negative"),
		checkRange("Top", float64(o.Top), 0, math.Inf(1), "positive"),
	)
}

func (o Select) needsCounts() bool { return o.By != Nonzero && o.By != Variance }

func (o Select) learn(ctx context.Context, in *input) (statistics, error) {
	scores, err := o.scores(ctx, in)
	if err != nil {
		return statistics{}, err
	}
	lo, hi := o.Min, cmp.Or(o.Max, math.Inf(1))
	if o.By == Variance { // scored by its root, which cannot overflow
		lo, hi = math.Sqrt(lo), math.Sqrt(hi)
	}
	var kept []int32
	for j, score := range scores {
		if score > 0 && settle(score, lo) <= score && score <= settle(score, hi) {
			kept = append(kept, int32(j))
		}
	}
	if len(kept) == 0 {
		return statistics{}, o.noneLeft(scores)
	}
	if 0 < o.Top && o.Top < len(kept) {
		slices.SortFunc(kept, func(a, b int32) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(a, b)) })
		kept = slices.Clone(kept[:o.Top])
		slices.Sort(kept)
	}
	if in.used != nil {
		for k, slot := range kept {
			kept[k] = in.used[slot]
		}
	}
	return statistics{kept: kept}, nil
}

func (o Select) noneLeft(scores []float64) error {
	if len(scores) == 0 {
		return errors.New("weighting: there are no columns to select from")
	}
	lo, hi := slices.Min(scores), slices.Max(scores)
	if o.By == Variance {
		lo, hi = lo*lo, hi*hi
	}
	return fmt.Errorf("weighting: the selection keeps no column: by %s they range from %.6g to %.6g", cmp.Or(o.By, Frequency), lo, hi)
}

func (o Select) scores(ctx context.Context, in *input) ([]float64, error) {
	switch {
	case o.By == Variance:
		_, deviations, err := in.moments(ctx, true)
		return deviations, err
	case o.By == Nonzero && in.dense:
		return in.foldSpace(ctx, func(row []float32, counts []float64) {
			for j, v := range row {
				if v != 0 {
					counts[j]++
				}
			}
		})
	case o.By == Nonzero:
		return in.documentFrequencies(ctx)
	}
	f, err := in.marginals(ctx)
	if err != nil || o.By != Information {
		return f.Cols, err
	}
	c := in.cells
	return csr.Fold(ctx, c.Offsets, c.Cols, func(lo, hi int, parts []float64) {
		for i := lo; i < hi; i++ {
			slots, counts := c.Row(i)
			for k, j := range slots {
				if e := f.Rows[i] * (f.Cols[j] / f.Total); e > 0 {
					parts[j] += counts[k] / f.Total * pmi(Cell{O: counts[k], E: settle(counts[k], e)})
				}
			}
		}
	}, floats.Add)
}

func (o Select) apply(ctx context.Context, in *input, s statistics) (dsm.Vectors, error) {
	if in.dense {
		return vectors(in.space.Subset(ctx, nil, dsm.ByIndex(asInts(s.kept))))
	}
	if o.needsCounts() {
		if err := checkCounts(in.matrix); err != nil {
			return nil, err
		}
	}
	if in.used == nil {
		return vectors(in.matrix.Subset(ctx, nil, dsm.ByIndex(asInts(s.kept))))
	}
	narrow, err := in.narrowed()
	if err != nil {
		return nil, err
	}
	return vectors(narrow.Subset(ctx, nil, dsm.ByIndex(asInts(in.slotsOf(s.kept)))))
}
