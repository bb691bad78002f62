package similarity

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/csr"
	"github.com/semspace/semspace/internal/linalg"
	"github.com/semspace/semspace/svd"
)

// Centroids returns a vector for each text: the mean of the vectors of its
// tokens, repeats included. Weights, if not nil, has a weight for each row of
// words and makes that a weighted mean. Unknown tokens are skipped, and a text
// with no known token gives a zero vector. The result is dense if words is.
func Centroids(ctx context.Context, words dsm.Vectors, texts [][]string, weights []float64) (dsm.Vectors, error) {
	if err := checkWeights(words, weights); err != nil {
		return nil, err
	}
	return average(ctx, words, texts, weights, floats.Sum)
}

// SIF is the options of smooth inverse frequency (Arora, Liang and Ma, 2017). A
// text is the mean of A/(A + P(word)) times the vectors of its known tokens,
// less its part along the direction that the training texts have in common.
type SIF struct {
	// Frequencies has a count for each word, from which P follows. Without it all words weigh 1.
	Frequencies []float64
	// A is the probability at which a word's weight is halved. The default is 0.001.
	A float64
}

// A SIFModel turns texts into vectors. It is safe for concurrent use.
type SIFModel struct {
	words           dsm.Vectors
	weights, common []float64
}

// Fit finds the common direction of texts, of which at least two need a known word.
func (o SIF) Fit(ctx context.Context, words dsm.Vectors, texts [][]string) (*SIFModel, error) {
	if err := checkWeights(words, o.Frequencies); err != nil {
		return nil, err
	}
	if o.A == 0 {
		o.A = 1e-3
	}
	if !(o.A > 0) || math.IsInf(o.A, 0) {
		return nil, fmt.Errorf("similarity: the A of SIF must be positive and finite, not %g", o.A)
	}
	m, total := &SIFModel{words: words}, floats.Sum(o.Frequencies)
	for _, f := range o.Frequencies {
		m.weights = append(m.weights, o.A/(o.A+ratio(f, total, 0)))
	}
	known, usable := func(token string) bool { _, ok := words.RowLabels().Index(token); return ok }, 0
	for _, text := range texts {
		if slices.ContainsFunc(text, known) {
			usable++
		}
	}
	if usable < 2 {
		return nil, fmt.Errorf("similarity: SIF needs at least 2 texts with a known word, and has %d", usable)
	}
	means, err := m.means(ctx, texts)
	if err != nil {
		return nil, err
	}
	leading, err := svd.Exact{Rank: 1, Tol: 1e-8}.Fit(ctx, means)
	if err != nil {
		return nil, err
	}
	m.common = mat.Col(nil, 0, leading.V())
	return m, nil
}

// Embed returns a vector for each text, which is zero if it has no known token.
func (m *SIFModel) Embed(ctx context.Context, texts [][]string) (*dsm.Space, error) {
	means, err := m.means(ctx, texts)
	if err != nil {
		return nil, err
	}
	space, err := dsm.AsSpace(ctx, means)
	if err != nil {
		return nil, err
	}
	return space.MapRows(ctx, func(i int, out []float32) error {
		row, along := space.Row(i), 0.0
		for j, v := range row {
			along += float64(v) * m.common[j]
		}
		for j, v := range row {
			out[j] = float32(float64(v) - along*m.common[j])
		}
		return nil
	})
}

func (m *SIFModel) means(ctx context.Context, texts [][]string) (dsm.Vectors, error) {
	return average(ctx, m.words, texts, m.weights, func(weights []float64) float64 { return float64(len(weights)) })
}

func checkWeights(words dsm.Vectors, weights []float64) error {
	if words == nil || words.RowLabels() == nil {
		return errors.New("similarity: the word vectors have no labels to look tokens up by")
	}
	if n := words.RowLabels().Len(); weights != nil && len(weights) != n {
		return fmt.Errorf("similarity: %d weights or frequencies for %d words", len(weights), n)
	}
	if i := slices.IndexFunc(weights, func(w float64) bool { return !(0 <= w && w <= 1e290) }); i >= 0 {
		return fmt.Errorf("similarity: the weight or frequency of %q is %g, and must be from 0 to 1e290", words.RowLabels().Label(i), weights[i])
	}
	return nil
}

// average divides the weighted sum of each text's known tokens by the divisor of their weights.
func average(ctx context.Context, words dsm.Vectors, texts [][]string, weights []float64, divisor func(weights []float64) float64) (dsm.Vectors, error) {
	labels, room := words.RowLabels(), make([]int, len(texts)+1)
	for i, text := range texts {
		room[i+1] = room[i] + len(text)
	}
	bounds := csr.Split(room, csr.Grain/16)
	shares, err := csr.Build(ctx, labels.Len(), bounds, room, func(_, i int, rows []int32, values []float64) (n int, _ error) {
		for _, token := range texts[i] {
			if row, ok := labels.Index(token); ok {
				if rows[n], values[n] = int32(row), 1; weights != nil {
					values[n] = weights[row]
				}
				n++
			}
		}
		total := divisor(values[:n])
		for k := range n {
			values[k] = ratio(values[k], total, 0)
		}
		return n, nil
	})
	if err != nil {
		return nil, err
	}
	if space, ok := words.(*dsm.Space); ok {
		return mixDense(ctx, shares, space)
	}
	mix, err := dsm.NewMatrix(shares.Rows, shares.Cols, shares.Offsets, shares.Columns, shares.Values)
	if err != nil {
		return nil, err
	}
	means, err := dsm.Product(ctx, mix, words)
	if err != nil {
		return nil, err
	}
	return means, nil
}

// mixDense returns shares·words, summed in float64.
func mixDense(ctx context.Context, shares csr.Matrix[float64], words *dsm.Space) (dsm.Vectors, error) {
	rows, cols := words.Dims()
	means, err := linalg.MixRows(ctx, shares, linalg.Wrap(rows, cols, words.Raw()))
	if err != nil {
		return nil, err
	}
	space, err := dsm.NewSpace(means.Rows, cols, means.Data)
	if err != nil {
		return nil, err
	}
	return space.WithLabels(nil, words.ColLabels())
}
