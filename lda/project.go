package lda

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/csr"
	"github.com/semspace/semspace/internal/kernel"
	"github.com/semspace/semspace/internal/mem"
	"github.com/semspace/semspace/internal/parallel"
)

// Project returns P(topic | document) for new rows: the mixture θ that maximises
//
//	Σ count(word)·ln P(word | θ) + Σ αₖ·ln θₖ.
//
// There is one such mixture, so no chance is involved. Words that did not occur in
// training are left out, and a row without any other gets zeros, as in every model.
func (m *Model) Project(ctx context.Context, rows mat.Matrix) (dsm.Vectors, error) {
	docs, err := m.match(ctx, rows)
	if err != nil {
		return nil, err
	}
	mixtures, err := m.mixtures(ctx, docs)
	if err != nil {
		return nil, err
	}
	return mixtures, nil
}

// Perplexity measures how well the model predicts documents that it was not
// trained on: as well as a fair choice among this many words. Lower is better.
//
// It completes each document. Its tokens, in the order of the model's columns, go
// in turn to two halves; the first gives the mixture, and the second is predicted.
// Words that did not occur in training are left out.
func (m *Model) Perplexity(ctx context.Context, rows mat.Matrix) (float64, error) {
	docs, err := m.match(ctx, rows)
	if err != nil {
		return 0, err
	}
	n, _ := docs.Dims()
	logs, tokens := make([]float64, n), make([]float64, n)
	err = m.eachDocument(ctx, docs, func(i int, d *document) error {
		held := d.holdOut()
		if err := d.mix(); err != nil {
			return err
		}
		for c, j := range d.columns {
			logs[i] += held[c] * math.Log(float64(kernel.For[float32]().Dot(m.words.row(int(j)), d.mixture)))
		}
		tokens[i] = floats.Sum(held)
		return nil
	})
	if err != nil {
		return 0, err
	}
	if floats.Sum(tokens) == 0 {
		return 0, errors.New("lda: there is nothing to predict: no row has more than one token of the model's words")
	}
	return math.Exp(-floats.Sum(logs) / floats.Sum(tokens)), nil
}

func (f *fitted) match(ctx context.Context, rows mat.Matrix) (*dsm.Matrix, error) {
	docs, err := asCounts(ctx, rows)
	if err != nil {
		return nil, err
	}
	return dsm.MatchColumns(ctx, docs, len(f.seen), f.labels)
}

func (f *fitted) mixtures(ctx context.Context, docs *dsm.Matrix) (*dsm.Space, error) {
	rows, _ := docs.Dims()
	topics := len(f.alpha)
	if err := checkTable(rows, topics, "rows"); err != nil {
		return nil, err
	}
	cells := mem.Make[float32](rows * topics)
	err := f.eachDocument(ctx, docs, func(i int, d *document) error {
		if len(d.columns) == 0 {
			return nil
		}
		err := d.mix()
		copy(cells[i*topics:][:topics], d.mixture)
		return err
	})
	if err != nil {
		return nil, err
	}
	space, err := dsm.NewSpace(rows, topics, cells)
	if err != nil {
		return nil, err
	}
	return space.WithLabels(docs.RowLabels(), nil)
}

// A document is a row's cells in the model's words, and a worker's room to mix topics for it.
type document struct {
	model          *fitted
	columns        []int32
	counts, ratios []float32

	alpha, ones, mixture, earlier, sum []float32 // each a row of a table
}

func (f *fitted) eachDocument(ctx context.Context, docs *dsm.Matrix, visit func(i int, d *document) error) error {
	offsets, _, _ := docs.Raw()
	alpha, ones := padded(f.alpha), padded(slices.Repeat([]float64{1}, len(f.alpha)))
	return parallel.Spans(ctx, csr.Split(offsets, csr.Grain/16), func(_, lo, hi int) error {
		row := func() []float32 { return mem.Make[float32](f.words.width) }
		d := &document{model: f, alpha: alpha, ones: ones, mixture: row(), earlier: row(), sum: row()}
		for i := lo; i < hi; i++ {
			d.columns, d.counts = d.columns[:0], d.counts[:0]
			columns, values := docs.Row(i)
			for c, j := range columns {
				if f.seen[j] {
					d.columns, d.counts = append(d.columns, j), append(d.counts, float32(values[c]))
				}
			}
			if err := visit(i, d); err != nil {
				return err
			}
		}
		return nil
	})
}

// holdOut takes every second token out of the counts, and returns what it took.
func (d *document) holdOut() []float64 {
	held := make([]float64, len(d.counts))
	var phase float64 // how far the tokens so far reach into a pair
	for c, count := range d.counts {
		pairs, rest := math.Modf((phase + float64(count)) / 2)
		held[c] = min(float64(count), max(0, pairs+max(0, 2*rest-1)-max(0, phase-1)))
		d.counts[c], phase = count-float32(held[c]), 2*rest
	}
	return held
}

const (
	// A mixture has settled when a round of stepsPerRound moves no more than
	// settled of it from one topic to another.
	stepsPerRound, settled = 4, 1e-3
	maxRounds              = 10_000
)

// mix finds the mixture by expectation maximisation. Until the end, it is kept as
// the expected tokens of each topic plus the prior.
func (d *document) mix() error {
	k, x := kernel.For[float32](), d.mixture
	d.ratios = append(d.ratios[:0], d.counts...)
	copy(x, d.alpha)
	upcoming := d.columns[min(4, len(d.columns)):]
	for range maxRounds {
		copy(d.earlier, x)
		for range stepsPerRound {
			kernel.Ratios(d.sum, d.ratios, x, d.model.words.cells, d.columns, d.counts, upcoming)
			kernel.Rescale(x, d.sum, d.ones, 0)
			k.Axpy(1, d.alpha, x)
			upcoming = nil
		}
		var moved float64
		for i, before := range d.earlier {
			moved += math.Abs(float64(x[i] - before))
		}
		if total := float64(k.Dot(x, d.ones)); moved <= 2*settled*total {
			kernel.Scale(x, x, 1/total)
			return nil
		}
	}
	return fmt.Errorf("lda: the mixture of a row has not settled after %d steps", maxRounds*stepsPerRound)
}
