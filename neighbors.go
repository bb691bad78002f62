package semspace

import (
	"context"
	"fmt"
	"sync"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/corpus"
	"github.com/semspace/semspace/similarity"
)

// Neighbors returns the n rows closest to a word, or to the document of that
// label, by cosine and the closest first. A word that is no label is spelled as
// the model's tokenizer would, so "Whale" finds "whale". If it is still unknown
// the error is a [*dsm.UnknownLabelError], with suggestions.
func (m *Model) Neighbors(ctx context.Context, word string, n int) ([]similarity.Neighbor, error) {
	_, isLabel := m.Vectors().RowLabels().Index(word)
	if !isLabel && m.lexicon.Terms != nil && m.counting.Kind != corpus.DocumentTerm {
		word = m.counting.Tokenizer.Normalize(word)
	}
	return m.search(ctx, similarity.Word(word), n)
}

// Search returns the n rows closest to a text, which [Model.Embed] places as one
// unit: the documents that best answer a query, or the words nearest to its sense.
func (m *Model) Search(ctx context.Context, text string, n int) ([]similarity.Neighbor, error) {
	query, err := m.WithUnit(corpus.ByFile).Embed(ctx, corpus.Strings(text))
	if err != nil {
		return nil, err
	}
	return m.search(ctx, similarity.Rows(query)[0], n)
}

// A lazyIndex is built by the first search that is not cancelled.
type lazyIndex struct {
	mu    sync.Mutex
	built *similarity.Index
}

func (l *lazyIndex) of(ctx context.Context, v dsm.Vectors) (_ *similarity.Index, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.built == nil {
		l.built, err = similarity.New(ctx, v, similarity.Cosine)
	}
	return l.built, err
}

func (m *Model) search(ctx context.Context, q similarity.Query, n int) ([]similarity.Neighbor, error) {
	if n < 1 {
		return nil, fmt.Errorf("semspace: the number of neighbours must be at least 1, not %d", n)
	}
	index, err := m.index.of(ctx, m.Vectors())
	if err != nil {
		return nil, err
	}
	return index.Neighbors(ctx, q, similarity.Options{K: n})
}
