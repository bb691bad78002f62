package randproj

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/corpus"
	"github.com/semspace/semspace/internal/kernel"
	"github.com/semspace/semspace/internal/linalg"
)

// A state is a copy of all that an indexer has learned.
type state struct {
	vectors *dsm.Space
	counts  []int64

	// The words that have a carried sum, and the two parts of their vectors.
	frequent []int32
	recent   []float32
	carried  []float64
}

func (ix *Indexer) state(ctx context.Context) (s state, err error) {
	ix.mu.RLock()
	defer ix.mu.RUnlock()
	words, recent := ix.frequent(1), make([]float32, ix.index.Dims)
	for i, w := range words {
		if s.counts = append(s.counts, w.count); w.carried != nil {
			ix.recentSum(recent, w)
			s.frequent, s.recent, s.carried = append(s.frequent, int32(i)), append(s.recent, recent...), append(s.carried, w.carried...)
		}
	}
	s.vectors, err = ix.space(ctx, words)
	return s, err
}

// absorb adds a state to what ix has learned. New words borrow their vectors from it.
func (ix *Indexer) absorb(s state) {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	ix.snapshot = nil
	dims := ix.index.Dims
	for i, count := range s.counts {
		label := s.vectors.RowLabels().Label(i)
		id, known := ix.ids[label]
		if !known {
			id = ix.introduce(label)
		}
		w, recent := ix.words[id], s.vectors.Row(i)
		if k, ok := slices.BinarySearch(s.frequent, int32(i)); ok {
			if recent = s.recent[k*dims:][:dims]; w.carried == nil {
				w.carried = make([]float64, dims)
			}
			kernel.For[float64]().Axpy(1, s.carried[k*dims:][:dims], w.carried)
		}
		if w.count == 0 {
			w.recent, w.borrowed = recent, true
		} else {
			ix.settle(w)
			kernel.For[float32]().Axpy(1, recent, w.recent)
			if w.count%carryEvery+count%carryEvery >= carryEvery {
				w.carry()
			}
		}
		w.count += count
		ix.tokens += count
	}
}

// Merge adds all that another indexer has learned, as if ix had read its text too.
// It is an error if their settings differ, other than the Unit and a tokenizer's
// Func. After an error ix is as it was.
func (ix *Indexer) Merge(ctx context.Context, other *Indexer) error {
	if other == nil {
		return errors.New("randproj: the indexer to merge is nil")
	}
	if err := ix.mismatch(other); err != nil {
		return fmt.Errorf("randproj: the indexers cannot be merged: %w", err)
	}
	s, err := other.state(ctx)
	if err != nil {
		return err
	}
	ix.absorb(s)
	return nil
}

func (ix *Indexer) mismatch(other *Indexer) error {
	a, b := ix.options, other.options
	spelling := func(o Indexing) string {
		o.Tokenizer.Func, o.Tokenizer.Split = nil, cmp.Or(o.Tokenizer.Split, corpus.Words)
		text, _ := json.Marshal(o.Tokenizer) // only a Func fails
		return string(text)
	}
	var err error
	switch x, y := ix.basis, other.basis; {
	case !maps.Equal(ix.stop, other.stop):
		err = errors.New("their stop words differ")
	case x != y && (x == nil || y == nil || !x.RowLabels().Equal(y.RowLabels()) || !slices.Equal(x.Raw(), y.Raw())):
		err = errors.New("they do not reflect the same first pass")
	}
	return cmp.Or(
		a.Projection.mismatch(b.Projection),
		differ("windows", a.Window, b.Window),
		differ("decays", a.Decay, b.Decay),
		differ("sides", a.Side, b.Side),
		differ("word orders", a.Order, b.Order),
		differ("tokenizers", spelling(a), spelling(b)),
		err,
	)
}

// Record implements [dsm.Recorder]. Besides the vectors it holds the "counts" of
// the words. It fails if the tokenizer has a Func.
func (ix *Indexer) Record() (*dsm.Record, error) {
	for _, word := range ix.options.StopWords {
		if !utf8.ValidString(word) { // JSON would change it
			return nil, fmt.Errorf("randproj: the stop word %q is not valid UTF-8", word)
		}
	}
	options, err := json.Marshal(ix.options)
	if err != nil {
		return nil, err
	}
	s, err := ix.state(context.Background())
	if err != nil {
		return nil, err
	}
	r := &dsm.Record{Kind: indexerKind, Options: options, Vectors: s.vectors, Arrays: map[string]dsm.Array{
		"counts":   dsm.NewArray(s.counts),
		"frequent": dsm.NewArray(s.frequent),
		"recent":   dsm.NewArray(s.recent, len(s.frequent), ix.index.Dims),
		"carried":  dsm.NewArray(s.carried, len(s.frequent), ix.index.Dims),
	}}
	if ix.basis != nil {
		r.Vocabs = map[string]*dsm.Vocab{"basis": ix.basis.RowLabels()}
		r.Arrays["basis"] = dsm.NewArray(ix.basis.Raw(), ix.basis.RowLabels().Len(), ix.index.Dims)
	}
	return r, nil
}

// LoadIndexer returns the indexer in a file of [dsm.SaveModel].
func LoadIndexer(ctx context.Context, path string) (*Indexer, error) {
	m, err := dsm.LoadModel(ctx, path, Decoders())
	if err != nil {
		return nil, err
	}
	ix, ok := m.(*Indexer)
	if !ok {
		return nil, fmt.Errorf("randproj: %s holds a model of a matrix, not an indexer", path)
	}
	return ix, nil
}

func decodeIndexer(_ context.Context, r *dsm.Record) (dsm.Model, error) {
	var o Indexing
	if err := json.Unmarshal(r.Options, &o); err != nil {
		return nil, err
	}
	ix, err := NewIndexer(o)
	if err != nil {
		return nil, err
	}
	dims := ix.index.Dims
	if labels := r.Vocabs["basis"]; labels != nil {
		data, err := dsm.ArrayOf[float32](r, "basis", labels.Len(), dims)
		if err != nil {
			return nil, err
		}
		if ix.basis, err = asSpace(linalg.Wrap(labels.Len(), dims, data), labels); err != nil {
			return nil, err
		}
	}
	s, err := decodeState(r, dims)
	if err != nil {
		return nil, err
	}
	ix.absorb(s)
	ix.snapshot = s.vectors
	return ix, nil
}

func decodeState(r *dsm.Record, dims int) (s state, err error) {
	if s.vectors, err = recordedSpace(r, dims); err != nil {
		return s, err
	}
	words, _ := s.vectors.Dims()
	var errs [4]error
	s.counts, errs[0] = dsm.ArrayOf[int64](r, "counts", words)
	s.frequent, errs[1] = dsm.ArrayOf[int32](r, "frequent", -1)
	s.recent, errs[2] = dsm.ArrayOf[float32](r, "recent", len(s.frequent), dims)
	s.carried, errs[3] = dsm.ArrayOf[float64](r, "carried", len(s.frequent), dims)
	if s.vectors.RowLabels().Len() != words || !slices.IsSorted(s.frequent) || words > 0 && errs[0] == nil && slices.Min(s.counts) < 1 {
		return s, errors.New("its words, counts and sums do not fit together")
	}
	return s, errors.Join(errs[:]...)
}
