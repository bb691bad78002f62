package randproj

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/corpus"
	"github.com/semspace/semspace/internal/parallel"
)

// Indexing says how an [Indexer] learns. The zero value gives each word the sum
// of the index vectors of the five words on each side of it, in 1,000 dimensions.
type Indexing struct {
	Projection Projection `json:"projection"`

	// The window, as in [corpus.Options].

	Window int          `json:"window"`
	Decay  corpus.Decay `json:"decay"`
	Side   corpus.Side  `json:"side"`
	// Order encodes word order by permuting each index vector before it is added.
	// Position rotates it by the word's offset in the window, and Direction by the
	// sign of that offset.
	Order corpus.Mark `json:"order"`

	// StopWords are left out, and their neighbours move together. Each stands for
	// itself and for its spelling by the Tokenizer.
	StopWords []string `json:"stop_words,omitempty"`

	// How [Indexer.Read] cuts up text.

	Tokenizer corpus.Tokenizer `json:"tokenizer,omitzero"`
	Unit      corpus.Unit      `json:"unit,omitempty"`
}

// An Indexer learns word vectors from a stream of text by random indexing. Unless
// it encodes word order or comes from [Indexer.Reflect], they are the [Projection]
// of the window counts of all that it has seen, which it never forms.
//
// All methods are safe for concurrent use. Text is learned in batches, between
// which queries are answered. The vectors depend on the order of the text, in
// their last bits, but not on how it was divided among calls or on the workers.
//
// An Indexer comes from [NewIndexer] or [LoadIndexer]. It is a [dsm.Recorder], and
// after saving and loading goes on learning as if it had never stopped.
type Indexer struct {
	options Indexing // with its defaults filled in
	index   *generator
	basis   *dsm.Space // the index vectors that a first pass has learned, if any
	steps   []step     // of the window
	stop    map[string]bool

	mu       sync.RWMutex
	ids      map[string]int32
	words    []*word
	sparse   table       // the words' index vectors, if they are sparse
	dense    [][]float32 // or else
	tokens   int64
	snapshot *dsm.Space // of all words, until the next change
}

// NewIndexer returns an indexer that knows no words yet.
func NewIndexer(o Indexing) (*Indexer, error) {
	err := corpus.Options{Window: o.Window, Decay: o.Decay, Side: o.Side, Mark: o.Order, Tokenizer: o.Tokenizer, Unit: o.Unit}.Validate()
	if err != nil {
		return nil, fmt.Errorf("randproj: %w", err)
	}
	index, err := newGenerator(o.Projection)
	if err != nil {
		return nil, err
	}
	o.Projection, o.Window, o.StopWords = index.Projection, cmp.Or(o.Window, 5), slices.Clone(o.StopWords)
	o.Decay, o.Side, o.Order = cmp.Or(o.Decay, corpus.Flat), cmp.Or(o.Side, corpus.Both), cmp.Or(o.Order, corpus.Unmarked)
	if turns := 2 * o.rotation(o.Window); turns >= index.Dims {
		return nil, fmt.Errorf("randproj: word order by %s needs more than %d dimensions", o.Order, turns)
	}
	ix := &Indexer{options: o, index: index, steps: o.steps(), stop: map[string]bool{"": true}, ids: map[string]int32{}}
	for _, w := range o.StopWords {
		ix.stop[w], ix.stop[o.Tokenizer.Normalize(w)] = true, true
		if terms := o.Tokenizer.Tokens(w); len(terms) == 1 { // as for "etc."
			ix.stop[terms[0]] = true
		}
	}
	return ix, nil
}

// A step is a place in the window.
type step struct {
	offset   int
	weight   float32
	rotation int // from 0 to below Dims
}

// steps returns the places to the left, then those to the right, each from the nearest.
func (o Indexing) steps() (steps []step) {
	for _, sign := range []int{-1, +1} {
		if sign < 0 && o.Side == corpus.Right || sign > 0 && o.Side == corpus.Left {
			continue
		}
		for d := 1; d <= o.Window; d++ {
			s := step{offset: sign * d, weight: 1, rotation: (o.rotation(sign*d) + o.Projection.Dims) % o.Projection.Dims}
			switch o.Decay {
			case corpus.Linear:
				s.weight = float32(o.Window-d+1) / float32(o.Window)
			case corpus.Harmonic:
				s.weight = 1 / float32(d)
			}
			steps = append(steps, s)
		}
	}
	return steps
}

// rotation returns how far the index vector of a word at an offset is turned.
func (o Indexing) rotation(offset int) int {
	switch o.Order {
	case corpus.Position:
		return offset
	case corpus.Direction:
		return cmp.Compare(offset, 0)
	}
	return 0
}

const (
	// edge stands between the units of a stream of word numbers.
	edge = -1
	// batchContacts is the most words in windows that are learned without a pause for queries.
	batchContacts = 1 << 21
)

// Add learns from units of text, such as sentences, that are already cut into
// words. No window crosses from one unit to another.
//
// If the context ends, the indexer keeps the words that it has learned, each with
// its whole window, and [Indexer.Tokens] counts them. To learn all or nothing,
// use a new indexer and then [Indexer.Merge].
func (ix *Indexer) Add(ctx context.Context, units ...[]string) error {
	batch := batchContacts / len(ix.steps)
	var stream []int32
	for len(units) > 0 {
		stream, units = ix.number(append(stream[:0], edge), units, batch)
		for lo := 0; lo < len(stream); lo += 2 * batch { // only a long unit needs several turns
			if err := ctx.Err(); err != nil {
				return err
			}
			ix.learn(context.WithoutCancel(ctx), stream, lo, min(lo+2*batch, len(stream)))
		}
	}
	return nil
}

// Read learns from text as [Indexer.Add] does, and returns the files in folders
// that hold none. It keeps only a part of the text in memory, but at least a unit.
func (ix *Indexer) Read(ctx context.Context, sources ...corpus.Source) ([]corpus.Skip, error) {
	return ix.options.Tokenizer.Scan(ctx, ix.options.Unit, func(units [][]string) error { return ix.Add(ctx, units...) }, sources...)
}

// number appends units to the stream until it is long enough, and returns the others.
func (ix *Indexer) number(stream []int32, units [][]string, enough int) ([]int32, [][]string) {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	for ; len(units) > 0 && len(stream) <= enough; units = units[1:] {
		for _, label := range units[0] {
			if id, known := ix.ids[label]; known {
				stream = append(stream, id)
			} else if !ix.stop[label] {
				stream = append(stream, ix.introduce(label))
			}
		}
		stream = append(stream, edge)
	}
	return stream, units
}

// introduce gives a new word its number and its index vector.
func (ix *Indexer) introduce(label string) int32 {
	label = strings.Clone(label) // a copy does not pin the text that the word was cut from
	id := int32(len(ix.words))
	ix.ids[label], ix.words = id, append(ix.words, &word{label: label})
	if ix.basis == nil && ix.index.sparse() {
		ix.sparse.add(ix.index, label)
	} else {
		ix.dense = append(ix.dense, ix.indexVector(label))
	}
	return id
}

// indexVector returns a slice that must not be changed.
func (ix *Indexer) indexVector(label string) []float32 {
	if ix.basis != nil {
		if i, ok := ix.basis.RowLabels().Index(label); ok {
			return ix.basis.Row(i)
		}
	}
	return ix.index.vector(label)
}

// learn adds the windows around the places lo to hi of a stream. It chains the
// places of each word together, so that one worker takes them all, in order,
// while the word's vector is in its cache.
func (ix *Indexer) learn(ctx context.Context, stream []int32, lo, hi int) {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	ix.snapshot = nil
	var present []*word
	next := make([]int32, hi-lo+1) // places count from 1, and 0 ends a chain
	for place := hi - lo; place > 0; place-- {
		if id := stream[lo+place-1]; id != edge {
			w := ix.words[id]
			if w.first == 0 {
				present = append(present, w)
			}
			next[place], w.first = w.first, int32(place)
			ix.tokens++
		}
	}
	const taskWords = 128
	_ = parallel.Range(ctx, len(present), taskWords, func(_, from, to int) error { // nothing can fail
		for _, w := range present[from:to] {
			for ; w.first != 0; w.first = next[w.first] {
				ix.observe(w, stream, lo+int(w.first)-1)
			}
		}
		return nil
	})
}
