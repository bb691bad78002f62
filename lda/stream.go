package lda

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
)

// Stream fits topics in one pass over batches of rows, in memory that does not
// grow with their number. Each minibatch is sampled given the counts of all before
// it, and then adds its own (Gao, Chen and Zhu, 2016).
type Stream struct {
	// Topics, Alpha, Eta and Seed are as for [Gibbs].
	Topics     int
	Alpha, Eta float64
	Seed       uint64
	// Sweeps is the number of passes over each minibatch. The default is 100.
	Sweeps int
	// Cells is the least number of nonzero cells in a minibatch: smaller batches
	// are gathered until they reach it. The first minibatch founds the topics, so
	// larger ones give a result closer to that of [Gibbs]. The default is 1,000,000.
	Cells int
	// HalfLife, if it is set, is the number of rows after which a row's weight has
	// halved, so that the topics follow a stream whose subjects change.
	HalfLife int
	// Start is an optional model to continue from. Its topics keep their numbers,
	// and the priors that were fixed stay so.
	Start *Model
}

const defaultStreamSweeps, defaultCells = 100, 1_000_000

// Fit takes the batches in turn. Columns are matched as [dsm.StackRows] does, so
// later batches may bring new words. The model is trimmed: it projects rows, but holds none.
func (s Stream) Fit(ctx context.Context, batches iter.Seq2[mat.Matrix, error]) (*Model, error) {
	f, err := s.begin()
	if err != nil {
		return nil, err
	}
	for batch, err := range batches {
		if err == nil {
			err = f.add(ctx, batch)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := f.flush(ctx); err != nil {
		return nil, err
	}
	if f.columns == nil {
		return nil, errEmpty
	}
	if s.Start == nil {
		f.evidence.sortTopics()
	}
	return f.evidence.model(f.columns.ColLabels(), f.options), nil
}

// A flow is a stream in progress.
type flow struct {
	Stream
	options  Gibbs
	evidence *evidence
	columns  *dsm.Matrix // has no rows, and the columns of the evidence
	waiting  []*dsm.Matrix
	cells    int // in the waiting batches
}

func (s Stream) begin() (*flow, error) {
	if s.Cells < 0 || s.HalfLife < 0 {
		return nil, fmt.Errorf("lda: Cells is %d and HalfLife %d, but neither may be negative", s.Cells, s.HalfLife)
	}
	if s.Start != nil {
		if s.Topics = cmp.Or(s.Topics, s.Start.Topics()); s.Topics != s.Start.Topics() {
			return nil, fmt.Errorf("lda: cannot continue a model of %d topics with %d", s.Start.Topics(), s.Topics)
		}
		s.Alpha, s.Eta = cmp.Or(s.Alpha, s.Start.fixed.Alpha), cmp.Or(s.Eta, s.Start.fixed.Eta)
	}
	g, err := Gibbs{Topics: s.Topics, Sweeps: s.Sweeps, Alpha: s.Alpha, Eta: s.Eta, Seed: s.Seed}.complete(defaultStreamSweeps)
	if err != nil {
		return nil, err
	}
	f := &flow{Stream: s, options: g, evidence: g.newEvidence()}
	if s.Start == nil {
		return f, nil
	}
	fixed := f.evidence.alpha
	f.evidence = s.Start.evidence()
	if f.evidence.eta = cmp.Or(s.Eta, f.evidence.eta); s.Alpha != 0 {
		f.evidence.alpha = fixed
	}
	f.columns, err = noRows(len(s.Start.seen), s.Start.labels)
	return f, err
}

func noRows(cols int, labels *dsm.Vocab) (*dsm.Matrix, error) {
	m, err := dsm.FromTriplets(0, cols, nil, nil, nil)
	if err != nil {
		return nil, err
	}
	return m.WithLabels(nil, labels)
}

func (f *flow) add(ctx context.Context, batch mat.Matrix) error {
	docs, err := asCounts(ctx, batch)
	if err != nil || docs.NNZ() == 0 {
		return err
	}
	// Two batches may well give a row the same name.
	if docs, err = docs.WithLabels(nil, docs.ColLabels()); err != nil {
		return err
	}
	f.waiting, f.cells = append(f.waiting, docs), f.cells+docs.NNZ()
	if f.cells < cmp.Or(f.Cells, defaultCells) {
		return nil
	}
	return f.flush(ctx)
}

// flush makes a minibatch of the waiting batches.
func (f *flow) flush(ctx context.Context) error {
	if f.cells == 0 {
		return ctx.Err()
	}
	if f.columns != nil {
		f.waiting = append([]*dsm.Matrix{f.columns}, f.waiting...)
	}
	docs, err := dsm.StackRows(ctx, f.waiting...)
	if err != nil {
		return err
	}
	f.waiting, f.cells = nil, 0
	rows, cols := docs.Dims()
	if f.columns, err = noRows(cols, docs.ColLabels()); err != nil {
		return err
	}
	if f.HalfLife > 0 {
		f.evidence.fade(math.Exp2(-float64(rows) / float64(f.HalfLife)))
	}
	return f.evidence.absorb(ctx, docs, f.options)
}
