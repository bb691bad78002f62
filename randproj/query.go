package randproj

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/kernel"
	"github.com/semspace/semspace/internal/parallel"
)

// Tokens returns the number of words learned from, without stop words.
func (ix *Indexer) Tokens() int64 {
	ix.mu.RLock()
	defer ix.mu.RUnlock()
	return ix.tokens
}

// Vector returns a copy of a word's present vector and the number of its
// occurrences, or nil and 0 for a word that has not occurred.
func (ix *Indexer) Vector(word string) (vector []float32, count int64) {
	ix.mu.RLock()
	defer ix.mu.RUnlock()
	id, known := ix.ids[word]
	if !known || ix.words[id].count == 0 {
		return nil, 0
	}
	vector = make([]float32, ix.index.Dims)
	ix.sum(vector, ix.words[id])
	return vector, ix.words[id].count
}

// IndexVector returns what a word adds, before any decay, to the vector of
// another from which it stands at the given offset. With word order, the vectors
// nearest to IndexVector("york", +1) are those of the words that precede york.
func (ix *Indexer) IndexVector(word string, offset int) []float32 {
	v := ix.indexVector(word)
	cut := (len(v) - ix.options.rotation(offset)%len(v)) % len(v)
	return slices.Concat(v[cut:], v[:cut])
}

// Snapshot returns the present vectors of the words that have occurred at least
// minCount times, in order of first appearance. Learning waits for it.
func (ix *Indexer) Snapshot(ctx context.Context, minCount int) (*dsm.Space, error) {
	ix.mu.RLock()
	defer ix.mu.RUnlock()
	return ix.space(ctx, ix.frequent(minCount))
}

func (ix *Indexer) frequent(minCount int) []*word {
	return slices.DeleteFunc(slices.Clone(ix.words), func(w *word) bool { return w.count < int64(max(1, minCount)) })
}

// space returns the vectors of some of the words that have occurred.
func (ix *Indexer) space(ctx context.Context, words []*word) (*dsm.Space, error) {
	if ix.snapshot != nil && ix.snapshot.RowLabels().Len() == len(words) {
		return ix.snapshot, ctx.Err()
	}
	out, err := newVectors(len(words), ix.index.Dims)
	if err != nil {
		return nil, err
	}
	labels := make([]string, len(words))
	err = parallel.Range(ctx, len(words), (1<<21)/out.Cols, func(_, lo, hi int) error {
		for i := lo; i < hi; i++ {
			labels[i] = words[i].label
			ix.sum(out.Row(i), words[i])
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	vocab, err := dsm.NewVocab(labels)
	if err != nil {
		return nil, err
	}
	return asSpace(out, vocab)
}

// Vectors implements [dsm.Model] with a [Indexer.Snapshot] of all words, which it
// keeps until it learns more. It is nil if that would be too large to make.
func (ix *Indexer) Vectors() dsm.Vectors {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	if ix.snapshot == nil {
		var err error
		if ix.snapshot, err = ix.space(context.Background(), ix.frequent(1)); err != nil {
			return nil
		}
	}
	return ix.snapshot
}

// Project implements [dsm.Model] for rows of window counts, whose columns are
// labelled with words. It is not supported with word order or after reflection.
func (ix *Indexer) Project(ctx context.Context, rows mat.Matrix) (dsm.Vectors, error) {
	if ix.basis != nil || ix.options.rotation(1) != 0 {
		return nil, fmt.Errorf("randproj: projecting with word order or after reflection: %w", errors.ErrUnsupported)
	}
	a, err := asRows(ctx, rows)
	if err != nil {
		return nil, err
	}
	if a.ColLabels() == nil {
		return nil, errors.New("randproj: the columns need words as their labels")
	}
	return (&Model{index: ix.index, columns: a.ColLabels()}).Project(ctx, a)
}

// Reflect returns an empty indexer for a second pass over the text, in which the
// index vector of each word is its present vector, scaled to length 1. Words then
// become similar also if their neighbours are only similar. A word that has no
// vector yet, or one of zeros, keeps its random index vector.
func (ix *Indexer) Reflect(ctx context.Context) (*Indexer, error) {
	learned, err := ix.Snapshot(ctx, 1)
	if err != nil {
		return nil, err
	}
	next, err := NewIndexer(ix.options)
	if err != nil {
		return nil, err
	}
	next.basis, err = learned.MapRows(ctx, func(i int, out []float32) error {
		if length := blas32.Nrm2(blas32.Vector{N: len(out), Inc: 1, Data: learned.Row(i)}); length > 0 {
			kernel.Scale(out, learned.Row(i), 1/float64(length))
		} else {
			copy(out, ix.index.vector(learned.RowLabels().Label(i)))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return next, nil
}
