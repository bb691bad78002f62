package semspace

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/semspace/semspace/dsm/corpus"
)

// A Document is a text and the ID by which an [Index] knows it.
type Document = corpus.Document

// A Match is a document that a search has found.
type Match struct {
	ID    string  `json:"id"`
	Score float64 `json:"score"` // a cosine, above 0 and at most 1
}

// ErrUnknownID reports an ID that no document of an [Index] has.
var ErrUnknownID = errors.New("no document has this ID")

// IndexOptions say how an [Index] reads text. The zero value suits ten documents
// as well as a million.
type IndexOptions struct {
	// Tokenizer, StopWords and Phrases are as for [corpus.Options].
	Tokenizer          corpus.Tokenizer
	StopWords, Phrases []string
	// Rank is the most latent dimensions. By default it is 300, or half the number
	// of documents or of common words if that is less. Fewer than 100 documents are
	// too few to learn from, and by default get none: then only shared words count.
	Rank int
}

// An Index finds the documents that are most like a text, or like one another.
//
// Words that are common in the first documents are compared by latent semantic
// analysis, so a document can match a query with which it shares no word. Every
// other word, be it rare or new in a later document, matches itself alone.
//
// All methods are safe for concurrent use. A search sees the documents as they
// were when it began, and runs side by side with changes.
type Index struct {
	encoder *encoder

	writing sync.Mutex   // held throughout a change
	mu      sync.RWMutex // held to publish a change, or to take a view
	view    view
	places  map[string]place
}

// A place is where the present version of a document is.
type place struct {
	segment *segment
	row     int
}

// NewIndex learns from the documents how much each word weighs and what it means,
// and returns an index of them. Their IDs must be distinct.
func NewIndex(ctx context.Context, o IndexOptions, documents ...Document) (*Index, error) {
	if err := checkIDs(documents); err != nil {
		return nil, err
	}
	e, err := fitEncoder(ctx, o, documents)
	if err != nil {
		return nil, err
	}
	x := &Index{encoder: e, places: make(map[string]place, len(documents))}
	if err := x.add(ctx, documents); err != nil {
		return nil, err
	}
	return x, nil
}

func checkIDs(documents []Document) error {
	seen := make(map[string]bool, len(documents))
	for _, d := range documents {
		if seen[d.ID] {
			return fmt.Errorf("semspace: two documents have the ID %q", d.ID)
		}
		seen[d.ID] = true
	}
	return nil
}

// Add adds documents with distinct IDs, each in place of any that has its ID.
// Searches see all of the change or none, and after an error there is none.
// Nothing is refitted, and the time hardly depends on the size of the index.
func (x *Index) Add(ctx context.Context, documents ...Document) error {
	if err := checkIDs(documents); err != nil {
		return err
	}
	return x.add(ctx, documents)
}

func (x *Index) add(ctx context.Context, documents []Document) error {
	var added []*segment
	for batch := range slices.Chunk(documents, segmentRows) {
		encoded, err := x.encoder.encode(ctx, batch)
		if err != nil {
			return err
		}
		s, err := newSegment(ctx, encoded)
		if err != nil {
			return err
		}
		added = append(added, s)
	}
	x.change(ctx, nil, added)
	return nil
}

// Remove removes the documents with the given IDs, and returns how many there were.
func (x *Index) Remove(ids ...string) int { return x.change(context.Background(), ids, nil) }

// change publishes one new version, and returns the number of IDs that it has removed.
func (x *Index) change(ctx context.Context, remove []string, added []*segment) (removed int) {
	x.writing.Lock()
	defer x.writing.Unlock()

	x.mu.Lock()
	x.view.version++
	for _, id := range remove {
		if x.retire(id) {
			removed++
		}
	}
	for _, s := range added {
		for row, id := range s.ids {
			x.retire(id)
			x.places[id] = place{s, row}
		}
	}
	x.view.segments = append(x.view.segments, added...) // earlier views end before these
	x.mu.Unlock()

	x.tidy(context.WithoutCancel(ctx))
	return removed
}

// retire hides a document from the present version on, and reports whether there was one.
func (x *Index) retire(id string) bool {
	p, ok := x.places[id]
	if ok {
		p.segment.removedIn[p.row].Store(x.view.version)
		p.segment.live--
		delete(x.places, id)
	}
	return ok
}

// tidy merges small segments and rebuilds those that are mostly removed. That changes no answer.
func (x *Index) tidy(ctx context.Context) {
	var segments, fresh []*segment
	for _, group := range planMerges(x.view.segments) {
		if s := group[0]; len(group) == 1 && 2*s.live > len(s.ids) {
			segments = append(segments, s)
			continue
		}
		merged, err := newSegment(ctx, view{group, x.view.version}.gather(x.encoder.dims()))
		if err != nil { // the parts serve as well
			segments = append(segments, group...)
			continue
		}
		segments, fresh = append(segments, merged), append(fresh, merged)
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	x.view.segments = segments
	for _, s := range fresh {
		for row, id := range s.ids {
			x.places[id] = place{s, row}
		}
	}
}

// Len returns the number of documents.
func (x *Index) Len() int {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return len(x.places)
}

// Search returns up to n documents that are like a text, the best first. If the
// index knows no word of the text, the error is [ErrNoKnownWords].
func (x *Index) Search(ctx context.Context, text string, n int) ([]Match, error) {
	encoded, err := x.encoder.encode(ctx, []Document{{Text: text}})
	if err != nil {
		return nil, err
	}
	q, v := newQuery(encoded, 0), x.present()
	matches, err := v.search(ctx, q, n)
	if err == nil && len(matches) == 0 && q.latent == nil && !v.hasAny(q.exact) {
		return nil, ErrNoKnownWords
	}
	return matches, err
}

// Related returns up to n other documents that are like the one with the given
// ID, the best first. If there is no such ID, the error wraps [ErrUnknownID].
func (x *Index) Related(ctx context.Context, id string, n int) ([]Match, error) {
	x.mu.RLock()
	p, ok := x.places[id]
	v := x.view
	x.mu.RUnlock()
	if !ok {
		return nil, fmt.Errorf("semspace: %q: %w", id, ErrUnknownID)
	}
	q := newQuery(p.segment.encoded, p.row)
	q.self = p
	return v.search(ctx, q, n)
}

func (x *Index) present() view {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return x.view
}
