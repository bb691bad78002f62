package svd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
)

// Stream fits a model in one pass over batches of rows, such as documents, in
// memory that does not grow with their number.
type Stream struct {
	// Rank, Power and Skip are as for [Exact].
	Rank  int
	Power *float64
	Skip  int
	// Spare is the number of further dimensions that are carried along and dropped
	// at the end. Each batch loses what lies outside them, so more give a result
	// closer to that of [Exact]. The default is a third of Rank, and at least 20.
	Spare int
}

// Fit takes the batches in turn, matching their columns as [Model.Update] does,
// so later ones may bring new words. Each costs about as much as the fit of a
// matrix of its own, so some thousands of rows make a good batch.
//
// The model is trimmed: it has Σ and V and projects rows, but holds none. If all
// batches together allow less than the rank, it has as much as they allow.
func (s Stream) Fit(ctx context.Context, batches iter.Seq2[mat.Matrix, error]) (*Model, error) {
	v := view{Rank: cmp.Or(s.Rank, defaultRank), Skip: s.Skip, Power: *cmp.Or(s.Power, new(1.0))}
	if err := v.check(max(1, v.Rank)); err != nil {
		return nil, err
	}
	if s.Spare < 0 {
		return nil, fmt.Errorf("svd: Spare is %d, but must not be negative", s.Spare)
	}
	carried := v.Rank + min(cmp.Or(s.Spare, max(20, v.Rank/3)), math.MaxInt-v.Rank)
	var model *Model
	for batch, err := range batches {
		if err == nil {
			model, err = model.addBatch(ctx, batch, carried)
		}
		if err != nil {
			return nil, err
		}
	}
	if model == nil {
		return nil, errors.New("svd: the stream is empty")
	}
	v.Rank = min(v.Rank, model.view.Rank)
	return model.with(v)
}

// addBatch adds a batch to a trimmed model, which may be nil.
func (m *Model) addBatch(ctx context.Context, batch mat.Matrix, rank int) (*Model, error) {
	if m != nil {
		return m.update(ctx, batch, rank)
	}
	b, err := dsm.AsMatrix(ctx, batch)
	if err != nil {
		return nil, err
	}
	rows, cols := b.Dims()
	if min(rows, cols) == 0 {
		return nil, nil
	}
	if m, err = (Randomized{Rank: min(rank, rows, cols)}).Fit(ctx, b); err != nil {
		return nil, err
	}
	return m.trim(), nil
}
