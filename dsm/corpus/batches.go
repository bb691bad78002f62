package corpus

import (
	"context"
	"errors"
	"fmt"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/textio"
)

// CountBatches counts documents as they are read, and holds little more than one
// batch of them. It calls use with a matrix of the kind DocumentTerm for every
// size documents, and for the rest, and stops at its first error. The calls never
// overlap, but may come from any goroutine.
//
// Each matrix has columns of its own, perhaps none, and the limits apply to each
// batch alone. CountBatches returns the files in folders that were not read.
func CountBatches(ctx context.Context, o Options, size int, use func(*dsm.Matrix) error, sources ...Source) ([]Skip, error) {
	switch err := o.Validate(); {
	case err != nil:
		return nil, err
	case o.Kind != DocumentTerm:
		return nil, fmt.Errorf("corpus: only the kind %s can be counted in batches", DocumentTerm)
	case size < 1:
		return nil, fmt.Errorf("corpus: a batch needs at least 1 document, not %d", size)
	}
	list, err := listInputs(ctx, sources)
	if err != nil {
		return nil, fmt.Errorf("corpus: %w", err)
	}
	r := &reading{options: &o, chunkSize: textio.ChunkSize}
	g := &gatherer{counter: Counter{options: o, lists: newWordLists(&o)}, size: size, use: use}
	var refusal error
	err = r.run(ctx, list.inputs, func(w *worker) batch {
		names := w.out.names
		b := w.spellOut()
		b.names = names
		return b
	}, func(b batch) error {
		list.skipped = append(list.skipped, b.skipped...)
		refusal = g.add(ctx, b)
		return refusal
	})
	switch {
	case refusal != nil:
		return list.skipped, refusal
	case err != nil:
		return list.skipped, fmt.Errorf("corpus: %w", err)
	case g.text == nil:
		return list.skipped, fmt.Errorf("corpus: %w", noWordsError(&text{skipped: list.skipped}, &o))
	}
	return list.skipped, g.flush(ctx)
}

// A gatherer collects spelled units in a text, until it has enough to count.
type gatherer struct {
	counter Counter
	size    int
	use     func(*dsm.Matrix) error

	text *text // nil before the first unit
	last unitName
}

func (g *gatherer) add(ctx context.Context, b batch) error {
	for i, terms := range b.spelled {
		if i > 0 {
			if err := g.begin(ctx, b.names[i-1]); err != nil {
				return err
			}
		}
		for _, term := range terms {
			g.text.tokens = append(g.text.tokens, g.text.terms.intern([]byte(term)))
		}
	}
	return nil
}

// begin starts a unit, which is the first sign that the one before is whole.
func (g *gatherer) begin(ctx context.Context, name unitName) error {
	if g.text == nil || g.text.units == g.size {
		if err := g.flush(ctx); err != nil {
			return err
		}
		g.text = &text{terms: newInterner(int(firstTerm)), names: make([][]unitName, 1)}
	}
	t := g.text
	g.last = name.after(g.last)
	t.tokens, t.units, t.names[0] = append(t.tokens, boundary), t.units+1, append(t.names[0], g.last)
	return nil
}

func (g *gatherer) flush(ctx context.Context) error {
	t := g.text
	if t == nil {
		return nil
	}
	t.tokens = append(t.tokens, boundary)
	counts, err := g.counter.countText(ctx, t)
	if errors.Is(err, ErrEmpty) {
		counts = new(Counts)
		counts.Matrix, err = withoutTerms(t)
	}
	if err != nil {
		return fmt.Errorf("corpus: %w", err)
	}
	return g.use(counts.Matrix)
}

// withoutTerms returns a matrix with a row for each unit, and no columns.
func withoutTerms(t *text) (*dsm.Matrix, error) {
	rows, errRows := t.unitLabels()
	cols, errCols := dsm.NewVocab(nil)
	m, err := dsm.FromTriplets(t.units, 0, nil, nil, nil)
	if err := errors.Join(errRows, errCols, err); err != nil {
		return nil, err
	}
	return m.WithLabels(rows, cols)
}
