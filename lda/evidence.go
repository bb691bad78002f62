package lda

import (
	"cmp"
	"context"
	"slices"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/kernel"
	"github.com/semspace/semspace/internal/linalg"
	"github.com/semspace/semspace/internal/mem"
)

// A table has a row for each word or document and a column for each topic. Rows
// are padded with zeros to whole cache lines.
type table struct {
	topics, width int
	cells         []float32
}

func newTable(rows, topics int) table {
	width := linalg.RoundUp(topics, kernel.Lanes[float32]())
	return table{topics, width, mem.Make[float32](rows * width)}
}

func (t table) rows() int           { return len(t.cells) / t.width }
func (t table) row(i int) []float32 { return t.cells[i*t.width:][:t.topics] }

// padded returns values, one for each topic, as a whole row of a table.
func padded(values []float64) []float32 {
	row := newTable(1, len(values)).cells
	kernel.Scale(row, values, 1)
	return row
}

// Evidence is all that the documents so far have told about the topics.
type evidence struct {
	counts table     // the expected tokens of each word in each topic
	seen   []bool    // whether each word has occurred; the others are no part of the model
	sizes  []float64 // the expected tokens of each topic
	docs   float64   // the number of documents that alpha rests on
	alpha  []float64
	eta    float64
}

func (g Gibbs) newEvidence() *evidence {
	return &evidence{
		counts: newTable(0, g.Topics), sizes: make([]float64, g.Topics),
		alpha: slices.Repeat([]float64{cmp.Or(g.Alpha, firstAlpha)}, g.Topics), eta: cmp.Or(g.Eta, firstEta),
	}
}

// absorb samples topics for the tokens of docs, which may bring further columns,
// given the evidence so far, and adds their expected counts to it.
func (e *evidence) absorb(ctx context.Context, docs *dsm.Matrix, g Gibbs) error {
	rows, cols := docs.Dims()
	if err := cmp.Or(checkTable(rows, g.Topics, "rows"), checkTable(cols, g.Topics, "columns")); err != nil {
		return err
	}
	if cols > len(e.seen) {
		wider := newTable(cols, g.Topics)
		copy(wider.cells, e.counts.cells)
		e.counts, e.seen = wider, append(e.seen, make([]bool, cols-len(e.seen))...)
	}
	_, columns, _ := docs.Raw()
	for _, j := range columns {
		e.seen[j] = true
	}
	earlier := slices.Clone(e.alpha)
	s, err := newSampler(ctx, e, docs, g)
	if err != nil {
		return err
	}
	defer s.release()
	if err := s.run(ctx); err != nil {
		return err
	}
	e.docs += float64(rows)
	for k, before := range earlier {
		e.alpha[k] += (before - e.alpha[k]) * (1 - float64(rows)/e.docs)
	}
	clear(e.sizes)
	e.eachWord(func(counts []float32) {
		for k, n := range counts {
			e.sizes[k] += float64(n)
		}
	})
	return nil
}

// eachWord visits the counts of the words that have occurred.
func (e *evidence) eachWord(visit func(counts []float32)) {
	for j, seen := range e.seen {
		if seen {
			visit(e.counts.row(j))
		}
	}
}

// words returns the number of words that have occurred.
func (e *evidence) words() (n float64) {
	e.eachWord(func([]float32) { n++ })
	return n
}

// fade multiplies the weight of all the evidence by keep.
func (e *evidence) fade(keep float64) {
	e.eachWord(func(counts []float32) { kernel.Scale(counts, counts, keep) })
	kernel.Scale(e.sizes, e.sizes, keep)
	e.docs *= keep
}

// sortTopics puts the largest topic first.
func (e *evidence) sortTopics() {
	order := make([]int, len(e.sizes))
	for k := range order {
		order[k] = k
	}
	slices.SortStableFunc(order, func(k, l int) int { return cmp.Compare(e.sizes[l], e.sizes[k]) })
	double, single := make([]float64, len(order)), make([]float32, len(order))
	permute(e.sizes, double, order)
	permute(e.alpha, double, order)
	e.eachWord(func(counts []float32) { permute(counts, single, order) })
}

func permute[T kernel.Float](values, scratch []T, order []int) {
	copy(scratch, values)
	for to, from := range order {
		values[to] = scratch[from]
	}
}

// model turns the counts into probabilities, in place, which uses the evidence up.
func (e *evidence) model(labels *dsm.Vocab, g Gibbs) *Model {
	prior, scale := e.words()*e.eta, make([]float64, len(e.sizes))
	for k, size := range e.sizes {
		scale[k] = 1 / (size + prior)
	}
	e.eachWord(func(counts []float32) {
		for k, n := range counts {
			counts[k] = float32((float64(n) + e.eta) * scale[k])
		}
	})
	return newModel(&fitted{
		words: e.counts, labels: labels, seen: e.seen, sizes: e.sizes, docs: e.docs,
		alpha: e.alpha, eta: e.eta, fixed: fixedPriors{g.Alpha, g.Eta},
	})
}

// evidence undoes [evidence.model], in memory of its own.
func (f *fitted) evidence() *evidence {
	e := &evidence{
		counts: newTable(len(f.seen), len(f.alpha)), seen: slices.Clone(f.seen),
		sizes: slices.Clone(f.sizes), docs: f.docs, alpha: slices.Clone(f.alpha), eta: f.eta,
	}
	copy(e.counts.cells, f.words.cells)
	prior := e.words() * e.eta
	e.eachWord(func(counts []float32) {
		for k, p := range counts {
			counts[k] = float32(max(0, float64(p)*(e.sizes[k]+prior)-e.eta))
		}
	})
	return e
}
