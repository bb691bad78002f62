package similarity

import (
	"context"
	"fmt"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/linalg"
)

// An Analogy asks: A is to B as C is to what? None of the three is an answer.
type Analogy struct{ A, B, C string }

// An AnalogyMethod scores the answers d to an [Analogy]. The zero value means [CosAdd].
type AnalogyMethod string

// The methods of Levy and Goldberg (2014).
const (
	// CosAdd is the score of d with B − A + C, taken over unit vectors.
	CosAdd AnalogyMethod = "3cosadd"
	// CosMul is s(d, B)·s(d, C) / (s(d, A) + 10⁻⁶), where s = (1 + cosine)/2.
	CosMul AnalogyMethod = "3cosmul"
)

// Analogies returns the best answers to each question. The measure must be
// [Cosine]. An unknown word is an error, so leave out such questions first.
func (x *Index) Analogies(ctx context.Context, questions []Analogy, method AnalogyMethod, o Options) ([][]Neighbor, error) {
	if x.name != Cosine {
		return nil, fmt.Errorf("similarity: analogies need the cosine measure, not %s", x.name)
	}
	switch method {
	case CosAdd, "":
		return x.search(ctx, len(questions), o, func(w *worker, p *probe, i int) error {
			if err := w.omitWords(p, questions[i]); err != nil {
				return err
			}
			p.columns, p.values = nil, p.values[:0]
			if w.dense != nil {
				p.values = sized(p.values, w.cols)
				clear(p.values)
			}
			for k, sign := range [...]float64{-1, 1, 1} {
				word := w.shaped(&w.row, p.omit[k])
				factor := sign * w.unit(word.size)
				w.combine(&p.vector, word, func(sum, v float64) float64 { return sum + factor*v })
			}
			return w.measure(&p.vector)
		})
	case CosMul:
		return x.collect(ctx, len(questions), o, x.cosMulRoute, func(w *worker, p *probe, i int) error { return w.omitWords(p, questions[i]) })
	}
	return nil, fmt.Errorf("similarity: unknown analogy method %q; the methods are %s and %s", string(method), CosAdd, CosMul)
}

// omitWords makes the rows of A, B and C the ones that p omits.
func (w *worker) omitWords(p *probe, q Analogy) error {
	p.omit = p.omit[:0]
	for _, word := range [...]string{q.A, q.B, q.C} {
		row, err := dsm.FindRow(w.vectors, word)
		if err != nil {
			return err
		}
		p.omit = append(p.omit, row)
	}
	return nil
}

const cosMulEpsilon = 1e-6

func cosMul(a, b, c float64) float64 { return (1 + b) * (1 + c) / (2*(1+a) + 4*cosMulEpsilon) }

// cosMulRoute finds the cosines of each distinct word in a group of questions
// once, since test sets combine a few words in many ways.
func (x *Index) cosMulRoute(ctx context.Context, n int) (route, error) {
	post, err := x.postingsFor(ctx, 3*n)
	group := 1024
	if x.sparse != nil {
		group = 64
	}
	return route{group, func(ctx context.Context, w *worker, probes []probe, lo, hi int) error {
		var words []probe
		places, asked := map[int]int{}, make([][3]int, len(probes))
		for i := range probes {
			for k, row := range probes[i].omit {
				if _, ok := places[row]; !ok {
					places[row], words = len(words), append(words, probe{})
					w.shaped(&words[places[row]].vector, row)
				}
				asked[i][k] = places[row]
			}
		}
		return w.eachSums(ctx, post, words, lo, hi, func(top int, cosines linalg.Dense[float64]) {
			for i, at := range asked {
				p, a, b, c := &probes[i], cosines.Row(at[0]), cosines.Row(at[1]), cosines.Row(at[2])
				for d := nextRival(a, b, c, 0, p.least); d < len(a); d = nextRival(a, b, c, d+1, p.least) {
					if p.allows(top + d) {
						answer := w.shaped(&w.row, top+d)
						exact := func(k int) float64 { return w.compare(&words[at[k]].vector, answer) }
						if p.admit(top+d, cosMul(exact(0), exact(1), exact(2))); len(p.best) > p.k+p.k/8 {
							p.trim()
						}
					}
				}
			}
		})
	}}, err
}

// nextRival returns the first place from d on whose estimated cosines may give
// a score of least, or else their length.
func nextRival(a, b, c []float64, d int, least float64) int {
	b, c, least = b[:len(a)], c[:len(a)], 2*max(least, 0)
	for ; d < len(a); d++ {
		if (1+tolerance+b[d])*(1+tolerance+c[d]) >= least*(1-tolerance+2*cosMulEpsilon+a[d]) {
			break
		}
	}
	return d
}
