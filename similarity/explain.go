package similarity

import (
	"cmp"
	"fmt"
	"slices"
)

// A Feature is a column that two vectors share.
type Feature struct {
	Column int
	Label  string  // the column's label, or else its number as text
	A, B   float64 // the values of the two vectors
	// Contribution is the column's term in the cosine of the two. The terms of
	// all columns add up to it.
	Contribution float64
}

// Shared tells why a and b are alike. It returns the n columns that add most to
// their cosine, whatever the measure of the index, the largest first and earlier
// columns on ties. Columns that add nothing are left out.
func (x *Index) Shared(a, b Query, n int) ([]Feature, error) {
	if n < 0 {
		return nil, fmt.Errorf("similarity: cannot list %d features", n)
	}
	w := x.worker()
	defer w.release()
	pair := w.take(2)
	var lengths [2]float64
	for i, q := range [...]Query{a, b} {
		if err := w.evaluateFinite(&pair[i].vector, q); err != nil {
			return nil, err
		}
		lengths[i] = euclidean(pair[i].values, w.zeros(len(pair[i].values)))
	}
	var features []Feature
	columns, left, right := w.align(&pair[0].vector, &pair[1].vector)
	for k := range left {
		if share := left[k] / lengths[0] * (right[k] / lengths[1]); share > 0 {
			f := Feature{Column: k, A: left[k], B: right[k], Contribution: share}
			if x.sparse != nil {
				f.Column = int(columns[k])
			}
			features = append(features, f)
		}
	}
	slices.SortStableFunc(features, func(f, g Feature) int { return cmp.Compare(g.Contribution, f.Contribution) })
	features = features[:min(n, len(features))]
	for i := range features {
		features[i].Label = x.vectors.ColLabels().Label(features[i].Column)
	}
	return features, nil
}
