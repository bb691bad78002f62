package corpus

import (
	"context"
	"fmt"
	"slices"

	"github.com/semspace/semspace/dsm"
)

// A layout says what becomes of each token of a text. Its slices have an entry
// for each token's number, which is none where the token has no such role.
type layout struct {
	lexicon           Lexicon
	targets, features *dsm.Vocab
	term              []int32 // its number in the lexicon
	target            []int32 // its row
	feature           []int32 // its column
}

// learn chooses the lexicon from t, and lays t out by it.
func (c *Counter) learn(ctx context.Context, t *text) (*layout, error) {
	ids, common, err := chooseTerms(ctx, t, &c.options, c.lists)
	if err != nil {
		return nil, err
	}
	lexicon := Lexicon{Frequencies: make([]int64, len(ids))}
	for i, id := range ids {
		lexicon.Frequencies[i] = t.frequency[id]
	}
	if lexicon.Terms, err = t.vocab(ids); err != nil {
		return nil, err
	}
	if len(common) > 0 {
		if lexicon.Common, err = t.vocab(common); err != nil {
			return nil, err
		}
	}
	if err := c.setLexicon(lexicon); err != nil {
		return nil, err
	}
	l := c.newLayout(positions(ids, t.terms.len()))
	if len(c.lists.targets) == 0 {
		l.targets, l.target = lexicon.Terms, l.term
		return l, nil
	}
	return l, l.setTargets(t, slices.DeleteFunc(ids, func(id int32) bool { return !c.lists.has(c.lists.targets, t.terms.key(id)) }))
}

// match lays t out by the lexicon of an earlier text.
func (c *Counter) match(t *text) (*layout, error) {
	term := positions(nil, t.terms.len())
	for id := firstTerm; int(id) < len(term); id++ {
		if t.frequency[id] == 0 {
			continue
		}
		if i, known := c.lexicon.Terms.Index(string(t.terms.key(id))); known {
			term[id] = int32(i)
		}
	}
	l := c.newLayout(term)
	if c.options.hasDocuments() {
		return l, nil
	}
	return l, l.setTargets(t, t.byFrequency(func(id int32) bool {
		return c.lists.allows(c.lists.targets, t.terms.key(id)) && !c.lists.has(c.lists.stop, t.terms.key(id))
	}))
}

func (c *Counter) newLayout(term []int32) *layout {
	l := &layout{lexicon: c.lexicon, features: c.features, term: term, feature: slices.Clone(term)}
	for id, i := range term {
		if i != none {
			l.feature[id] = c.feature[i]
		}
	}
	return l
}

func (l *layout) setTargets(t *text, ids []int32) (err error) {
	if len(ids) == 0 {
		return fmt.Errorf("%w: every word is a stop word or not among the targets", ErrEmpty)
	}
	l.target = positions(ids, t.terms.len())
	l.targets, err = t.vocab(ids)
	return err
}

// positions returns for each number below n its position among ids, or none.
func positions(ids []int32, n int) []int32 {
	position := slices.Repeat([]int32{none}, n)
	for i, id := range ids {
		position[id] = int32(i)
	}
	return position
}
