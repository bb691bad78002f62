package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/corpus"
	"github.com/semspace/semspace/similarity"
)

// A Treatment says what becomes of an item with a word that has no vector.
type Treatment string

// The treatments. The default is Skip.
const (
	// Skip leaves the item out.
	Skip Treatment = "skip"
	// Worst follows R's wordspace. A pair scores worse than all known ones, by a
	// tenth of their range. An unknown option is never chosen, any other question
	// is answered wrongly, and unknown words form one cluster of their own.
	Worst Treatment = "worst"
	// Zero gives a pair the similarity 0. Other tests take it as Worst.
	Zero Treatment = "zero"
)

// Options say how to take the tests. The zero value compares by cosine and skips
// what the vectors do not cover.
type Options struct {
	// Measure compares two vectors. Analogies always use the cosine, and
	// clustering turns the cosine into the angle.
	Measure similarity.Measure
	// Ranking, if set, compares rated pairs and choices by their neighbour rank under Measure.
	Ranking similarity.Ranking
	Missing Treatment
	// Verbatim matches words with labels byte for byte. By default a word that is
	// no label is matched whatever its letter case or Unicode form, and with _ for
	// a space. If all words of a test end in a part of speech, as cord_N and sun-n
	// do, they are also tried without.
	Verbatim bool
	// Analogy is the method that answers analogies.
	Analogy similarity.AnalogyMethod
	// Candidates, if not 0, limits analogies to the words of so many leading rows.
	Candidates int
}

// Validate reports the first option that is unknown or at odds with another.
func (o Options) Validate() error {
	rankings := []similarity.Ranking{"", similarity.ForwardRank, similarity.BackwardRank, similarity.MeanRank, similarity.GeometricRank, similarity.HarmonicRank}
	switch {
	case !slices.Contains([]Treatment{"", Skip, Worst, Zero}, o.Missing):
		return fmt.Errorf("eval: unknown treatment %q of missing words: use %s, %s or %s", o.Missing, Skip, Worst, Zero)
	case !slices.Contains(rankings, o.Ranking):
		return fmt.Errorf("eval: unknown ranking %q: use one of %q", o.Ranking, rankings[1:])
	case !slices.Contains([]similarity.AnalogyMethod{"", similarity.CosAdd, similarity.CosMul}, o.Analogy):
		return fmt.Errorf("eval: unknown analogy method %q: use %s or %s", o.Analogy, similarity.CosAdd, similarity.CosMul)
	case o.Missing == Zero && o.byDistance():
		return fmt.Errorf("eval: a distance of 0 would make missing pairs the closest: treat them as %s", Worst)
	case o.Candidates < 0:
		return fmt.Errorf("eval: the number of candidates, %d, is negative", o.Candidates)
	}
	return o.Measure.Validate()
}

func (o Options) byDistance() bool { return o.Ranking != "" || o.Measure.IsDistance() }

// Coverage tells how much of a test the vectors could take.
type Coverage struct {
	Items     int       // the pairs, questions or words in the test
	Missing   int       // those among them with a word that has no vector
	Treatment Treatment // what became of those
	Unknown   []string  // the words without a vector, each once, in order of appearance
}

// Scored returns the number of items that the result rests on.
func (c Coverage) Scored() int {
	if c.Treatment == Skip {
		return c.Items - c.Missing
	}
	return c.Items
}

// ErrUndefined is wrapped by the error for a test that has no result, because the
// vectors cover too little of it or give every pair the same score.
var ErrUndefined = errors.New("no result")

// An Evaluator takes tests with one set of vectors. It is safe for concurrent use.
type Evaluator struct {
	options Options
	vectors dsm.Vectors
	index   *similarity.Index
	// respelled finds the labels that are not in the default spelling by that spelling.
	respelled func() map[string]int
}

// New returns an evaluator of v, which it shares.
func New(ctx context.Context, v dsm.Vectors, o Options) (*Evaluator, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	index, err := similarity.New(ctx, v, o.Measure)
	if err != nil {
		return nil, err
	}
	o.Missing = cmp.Or(o.Missing, Skip)
	return &Evaluator{o, index.Vectors(), index, sync.OnceValue(func() map[string]int { return respell(v.RowLabels()) })}, nil
}

func fold(word string) string { return corpus.Tokenizer{}.Normalize(word) }

// respell lets the earliest, and so usually the most frequent, of several forms stand for all.
func respell(labels *dsm.Vocab) map[string]int {
	rows := map[string]int{}
	for row := labels.Len() - 1; row >= 0; row-- {
		if label, folded := labels.Label(row), fold(labels.Label(row)); folded != label {
			rows[folded] = row
		}
	}
	return rows
}

// unknown is the row of a word that has none.
const unknown = -1

func (e *Evaluator) row(word string) int {
	labels := e.vectors.RowLabels()
	if labels == nil {
		if row, err := dsm.FindRow(e.vectors, word); err == nil {
			return row
		}
	}
	row, ok := labels.Index(word)
	if !ok && !e.options.Verbatim {
		word = fold(word)
		if row, ok = labels.Index(word); !ok {
			row, ok = e.respelled()[word]
		}
	}
	if !ok {
		return unknown
	}
	return row
}

var partOfSpeech = regexp.MustCompile(`.(_[A-Z]{1,5}|[-_][nvjar])$`)

// lookUp returns the rows of the words of each item. Rows from limit on, unless
// that is 0, count as unknown.
func (e *Evaluator) lookUp(items [][]string, limit int) ([][]int, Coverage) {
	tagged := !e.options.Verbatim && !slices.ContainsFunc(items, func(words []string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return !partOfSpeech.MatchString(word) })
	})
	c := Coverage{Items: len(items), Treatment: e.options.Missing}
	rows, seen := make([][]int, len(items)), map[string]int{}
	for i, words := range items {
		rows[i] = make([]int, len(words))
		for k, word := range words {
			row, ok := seen[word]
			if !ok {
				if row = e.row(word); row == unknown && tagged {
					row = e.row(word[:partOfSpeech.FindStringSubmatchIndex(word)[2]])
				}
				if row == unknown || 0 < limit && limit <= row {
					row, c.Unknown = unknown, append(c.Unknown, word)
				}
				seen[word] = row
			}
			rows[i][k] = row
		}
		if !covered(rows[i]) {
			c.Missing++
		}
	}
	return rows, c
}

func covered(rows []int) bool { return !slices.Contains(rows, unknown) }

// withoutZero is the coverage of a test that has no similarity to set to 0.
func (c Coverage) withoutZero() Coverage {
	if c.Treatment == Zero {
		c.Treatment = Worst
	}
	return c
}

// need returns an error unless so many items are covered.
func (e *Evaluator) need(least int, c Coverage, items string) error {
	if c.Items-c.Missing >= least {
		return nil
	}
	err := fmt.Errorf("eval: %w: the vectors cover %d of %d %s", ErrUndefined, c.Items-c.Missing, c.Items, items)
	if rows, _ := e.vectors.Dims(); len(c.Unknown) > 0 && rows > 0 {
		err = fmt.Errorf("%w; they lack words such as %.40q, and have labels such as %.40q", err, c.Unknown[0], e.vectors.RowLabels().Label(0))
	}
	return err
}

// scores compares pairs of known rows.
func (e *Evaluator) scores(ctx context.Context, pairs [][2]int) ([]float64, error) {
	if e.options.Ranking != "" {
		return e.index.Ranks(ctx, pairs, e.options.Ranking)
	}
	return e.index.Pairs(ctx, pairs)
}

// sign is the factor that makes closer vectors score higher.
func (e *Evaluator) sign() float64 {
	if e.options.byDistance() {
		return -1
	}
	return 1
}

// A Task is a test whose result is one number, of which more is better. [Ratings],
// [Choices], [Analogies] and [Categories] are tasks.
type Task interface {
	Score(ctx context.Context, e *Evaluator) (float64, Coverage, error)
}
