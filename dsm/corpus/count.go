package corpus

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/textio"
)

// ErrEmpty is wrapped by the error for a corpus that gives no counts, which
// goes on to name the cause.
var ErrEmpty = errors.New("nothing to count")

// Counts are the outcome of counting.
type Counts struct {
	// Matrix is labelled on both sides. A whole file or record goes by its name or
	// ID, and a line, sentence or paragraph adds its number, from 1: notes.txt:12.
	Matrix  *dsm.Matrix
	Lexicon Lexicon
	Tokens  int64  // words read, before the stop list and the limits
	Units   int    // lines, sentences, paragraphs or documents read
	Skipped []Skip // files in folders that were not read
}

// Count counts the sources, one after another. Beside the result it needs
// memory for the distinct words and up to 12 bytes for each token, of which there
// may be 2³² − 2. It reports the progress of the stages "read" and "count".
func Count(ctx context.Context, o Options, sources ...Source) (*Counts, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	return Counter{options: o, lists: newWordLists(&o)}.count(ctx, sources, textio.ChunkSize)
}

// A Counter counts new text as an earlier corpus was counted, so that a model of
// that corpus can project the result. It is safe for concurrent use.
type Counter struct {
	options Options
	lists   *wordLists
	lexicon Lexicon

	features *dsm.Vocab // the terms of the lexicon that make columns
	feature  []int32    // for each term of the lexicon its number among the features, or none
}

// none stands for a term that has no row or no column.
const none = -1

// NewCounter returns a counter for the options and the lexicon of an earlier count.
func NewCounter(o Options, lexicon Lexicon) (*Counter, error) {
	switch err := o.Validate(); {
	case err != nil:
		return nil, err
	case lexicon.Terms.Len() == 0:
		return nil, errors.New("corpus: the lexicon has no terms")
	case (o.subsamples() || lexicon.Frequencies != nil) && len(lexicon.Frequencies) != lexicon.Terms.Len():
		return nil, fmt.Errorf("corpus: the lexicon has %d frequencies for %d terms", len(lexicon.Frequencies), lexicon.Terms.Len())
	}
	o.Tags = slices.Clone(o.Tags)
	c := &Counter{options: o, lists: newWordLists(&o)}
	if err := c.setLexicon(lexicon); err != nil {
		return nil, fmt.Errorf("corpus: %w", err)
	}
	return c, nil
}

// Count counts the sources against the lexicon, without applying the limits
// again. A document with no known word gives an empty row.
//
// In the kinds TermTerm and Dependency the rows are all words of the new text,
// known or not, other than stop words and those outside the Targets. A new word
// is seen with the known words around it, and does not change their rows.
func (c *Counter) Count(ctx context.Context, sources ...Source) (*Counts, error) {
	if c.lists == nil {
		return nil, errors.New("corpus: a Counter must come from NewCounter")
	}
	return c.count(ctx, sources, textio.ChunkSize)
}

func (c *Counter) setLexicon(lexicon Lexicon) (err error) {
	c.lexicon, c.features, c.feature = lexicon, lexicon.Terms, make([]int32, lexicon.Terms.Len())
	var labels []string
	for i := range c.feature {
		c.feature[i] = int32(i)
		if len(c.lists.features) > 0 {
			if term := lexicon.Terms.Label(i); c.lists.has(c.lists.features, []byte(term)) {
				c.feature[i], labels = int32(len(labels)), append(labels, term)
			} else {
				c.feature[i] = none
			}
		}
	}
	if len(c.lists.features) == 0 {
		return nil
	}
	if len(labels) == 0 {
		return fmt.Errorf("%w: none of the listed features occurs, other than as a stop word", ErrEmpty)
	}
	c.features, err = dsm.NewVocab(labels)
	return err
}

func (c Counter) count(ctx context.Context, sources []Source, chunkSize int) (_ *Counts, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("corpus: %w", err)
		}
	}()
	t, err := read(ctx, &c.options, sources, chunkSize)
	if err != nil {
		return nil, err
	}
	return c.countText(ctx, t)
}

// countText works on a copy of the counter, which learns a lexicon if it has none.
func (c Counter) countText(ctx context.Context, t *text) (_ *Counts, err error) {
	if err := c.lists.joinPhrases(ctx, t); err != nil {
		return nil, err
	}
	t.terms.freeze()
	counts := &Counts{Units: t.units, Skipped: t.skipped}
	if counts.Tokens, err = t.tally(ctx); err != nil {
		return nil, err
	}
	learning := c.lexicon.Terms == nil
	if t.units == 0 || counts.Tokens == 0 && (learning || !c.options.hasDocuments()) {
		return nil, noWordsError(t, &c.options)
	}
	var l *layout
	if learning {
		l, err = c.learn(ctx, t)
	} else {
		l, err = c.match(t)
	}
	if err != nil {
		return nil, err
	}
	switch c.options.Kind {
	case DocumentTerm, TermDocument:
		counts.Matrix, err = countDocuments(ctx, t, l, c.options.Kind)
	case Dependency:
		counts.Matrix, err = countDependencies(ctx, t, l)
	default:
		counts.Matrix, err = countWindows(ctx, t, l, &c.options)
	}
	if err != nil {
		return nil, err
	}
	if learning && counts.Matrix.NNZ() == 0 {
		return nil, fmt.Errorf("%w: no two of the kept words meet within any of the %d units of text: try a larger unit, looser limits or less subsampling", ErrEmpty, t.units)
	}
	counts.Lexicon = c.lexicon
	return counts, nil
}
