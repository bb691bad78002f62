package randproj

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/kernel"
	"github.com/semspace/semspace/internal/linalg"
)

// Add returns the model of the sum of the matrices that the models were fitted
// to, such as the counts of several corpora. Rows are matched as [dsm.Add] matches
// them: by label and in order of first appearance, or else by position. It is an
// error if the models differ in their [Model.Projection].
func Add(ctx context.Context, models ...*Model) (*Model, error) {
	if len(models) == 0 {
		return nil, errors.New("randproj: there are no models to add")
	}
	sum := new(Model)
	var rowLabels, colLabels []*dsm.Vocab
	for i, m := range models {
		if m == nil || m.space == nil {
			return nil, fmt.Errorf("randproj: model %d has no vectors to add", i+1)
		}
		if err := models[0].mismatch(m); err != nil {
			return nil, fmt.Errorf("randproj: models 1 and %d cannot be added: %w", i+1, err)
		}
		sum.index, sum.width = m.index, max(sum.width, m.width)
		rowLabels, colLabels = append(rowLabels, m.space.RowLabels()), append(colLabels, m.columns)
	}
	sum.columns = union(colLabels)
	sum.width = max(sum.width, sum.columns.Len())
	labels := union(rowLabels)
	rows, dims := models[0].space.Dims()
	out, err := newVectors(max(rows, labels.Len()), dims)
	if err != nil {
		return nil, err
	}
	for _, m := range models {
		if err := addRows(ctx, out, labels, m.space); err != nil {
			return nil, err
		}
	}
	if sum.space, err = asSpace(out, labels); err != nil {
		return nil, err
	}
	return sum, nil
}

// mismatch says why two models cannot be added, if they cannot.
func (m *Model) mismatch(other *Model) error {
	rows, _ := m.space.Dims()
	otherRows, _ := other.space.Dims()
	var err error
	switch labelled := m.space.RowLabels() != nil; {
	case (m.columns != nil) != (other.columns != nil):
		err = errors.New("only one has column labels")
	case labelled != (other.space.RowLabels() != nil):
		err = errors.New("only one has row labels")
	case !labelled && rows != otherRows:
		err = fmt.Errorf("they have %d and %d rows, and no labels to match them by", rows, otherRows)
	}
	return cmp.Or(m.index.mismatch(other.index.Projection), err)
}

// union returns all labels in order of first appearance, or nil if there are none.
func union(vocabs []*dsm.Vocab) *dsm.Vocab {
	first := vocabs[0]
	if !slices.ContainsFunc(vocabs, func(v *dsm.Vocab) bool { return !v.Equal(first) }) {
		return first
	}
	labels, added := first.Labels(), map[string]bool{}
	for _, v := range vocabs[1:] {
		for i := range v.Len() {
			label := v.Label(i)
			if _, known := first.Index(label); !known && !added[label] {
				labels, added[label] = append(labels, label), true
			}
		}
	}
	all, _ := dsm.NewVocab(labels) // they are distinct
	return all
}

// addRows adds each vector of s to the row of out that has its label or position.
func addRows(ctx context.Context, out dense, labels *dsm.Vocab, s *dsm.Space) error {
	rows, dims := s.Dims()
	return linalg.EachRowRange(ctx, linalg.Wrap(rows, dims, s.Raw()), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			to := i
			if labels != s.RowLabels() {
				to, _ = labels.Index(s.RowLabels().Label(i))
			}
			kernel.For[float32]().Axpy(1, s.Row(i), out.Row(to))
		}
	})
}
