// Package topics shows what the dimensions of a model are about, in one way for
// SVD, NMF, PLSA and LDA.
//
// The rows of the model's matrix count as documents and its columns as terms.
// [List] returns the leading terms and documents of each topic. Package eval scores
// their coherence, and package chart draws them.
package topics

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/semspace/semspace/dsm"
)

// A Topic is one dimension of a model.
type Topic struct {
	Number int `json:"topic"` // its column in the vectors of the factorization, from 0
	// Share is its part of the whole: of the squared cells for an SVD, of the tokens
	// for PLSA and LDA, and otherwise of the sum of the approximated matrix.
	Share float64 `json:"share"`
	Pole
	// Opposite has the most negative weights, which only a signed model such as an SVD has.
	Opposite Pole `json:"opposite,omitzero"`
}

// A Pole is one end of a dimension. Its lists start with the strongest entry, and
// leave out weights of zero.
type Pole struct {
	Terms     []Entry `json:"terms,omitempty"`
	Documents []Entry `json:"documents,omitempty"` // none if it is trimmed, as when another step follows
}

// An Entry is a term or a document, and its weight in a topic.
type Entry struct {
	Index  int     `json:"-"`
	Label  string  `json:"label"`
	Weight float64 `json:"weight"`
}

// Options say how much to list.
type Options struct {
	Terms     int // for each pole; the default is 10
	Documents int // for each pole; the default is 3
	// Lift, from 0 to 1, favours terms that other topics lack. Terms are ranked by
	// weight / overall^Lift, where overall is the term's mean absolute weight over
	// the topics, by their shares. It is 1 − λ in the relevance of Sievert and
	// Shirley (2014), and 0.4 is a good way to push common words down.
	Lift float64
}

// ErrNoTopics reports a model, such as a weighting, whose dimensions are not made of terms.
var ErrNoTopics = errors.New("topics: the model has no topics")

// List returns the topics of a model, or of that step of a pipeline which is an SVD
// or has a method Components() dsm.Vectors with a row for each topic. If it has a
// method Weights() []float64 too, those are the shares. Ties go to the earlier term
// or document.
func List(ctx context.Context, m dsm.Model, o Options) ([]Topic, error) {
	if o.Terms < 0 || o.Documents < 0 {
		return nil, fmt.Errorf("topics: cannot list %d terms and %d documents", o.Terms, o.Documents)
	}
	if !(o.Lift >= 0 && o.Lift <= 1) {
		return nil, fmt.Errorf("topics: the lift is %v, but must be from 0 to 1", o.Lift)
	}
	f, err := factorsOf(ctx, m)
	if err != nil {
		return nil, err
	}
	terms, err := f.terms.leaders(ctx, cmp.Or(o.Terms, 10), func(weights []float64) float64 {
		if o.Lift == 0 {
			return 1
		}
		var overall float64
		for k, w := range weights {
			overall += math.Abs(w) * f.shares[k]
		}
		return math.Pow(max(overall, 1e-300), -o.Lift)
	})
	if err != nil {
		return nil, err
	}
	documents, err := f.documents.leaders(ctx, cmp.Or(o.Documents, 3), func([]float64) float64 { return 1 })
	if err != nil {
		return nil, err
	}
	list := make([]Topic, len(f.shares))
	for k := range list {
		list[k] = Topic{k, f.shares[k], Pole{terms[k][0], documents[k][0]}, Pole{terms[k][1], documents[k][1]}}
	}
	return list, nil
}

// Words returns the labels of each topic's terms, as the coherence measures of package eval take them.
func Words(list []Topic) [][]string {
	words := make([][]string, len(list))
	for k, topic := range list {
		for _, term := range topic.Terms {
			words[k] = append(words[k], term.Label)
		}
	}
	return words
}
