package nmf

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/linalg"
	"github.com/semspace/semspace/svd"
)

// Init is a way to choose the factors that a fit starts from.
type Init int

const (
	// Automatic is the default, and suits the loss: Random for [Frobenius], which
	// forgets its start within a few iterations, and NNDSVD for the others.
	Automatic Init = iota
	// NNDSVD takes the non-negative parts of rough singular vectors (Boutsidis and
	// Gallopoulos, 2008).
	NNDSVD
	// Random draws the factors from the seed.
	Random
)

// A start is the source of the first factors.
type start struct {
	seed   uint64
	number int
	w, h   singularParts // empty for a random start
}

// singularParts stands for the non-negative parts of signed columns of vectors.
type singularParts struct {
	vectors linalg.Dense[float64]
	factors []float64
}

// start returns the n-th start, counted from 0.
func (p plan) start(ctx context.Context, in *input, n int) (start, error) {
	s := start{seed: p.seed, number: n}
	if n > 0 || p.init == Random {
		return s, nil
	}
	budget := svd.Subspace{Oversample: 12, Iterations: 2}
	m, err := in.decompose(dsm.WithProgress(ctx, nil), svd.Randomized{Rank: p.rank, Seed: p.seed, Subspace: &budget})
	if err != nil {
		return s, err
	}
	s.w.vectors = linalg.Dense[float64](m.U().(mat.RawMatrixer).RawMatrix())
	s.h.vectors = linalg.Dense[float64](m.V().(mat.RawMatrixer).RawMatrix())
	left, right := positiveShares(s.w.vectors), positiveShares(s.h.vectors)
	for k, value := range m.Values() {
		u, v, sign := left[k], right[k], 1.0
		if u*v < (1-u)*(1-v) {
			u, v, sign = 1-u, 1-v, -1
		}
		// Both parts get the same length, and their product stays that of the triplet.
		size, balance := sign*math.Sqrt(value*in.scale), 1.0
		if u > 0 && v > 0 {
			balance = math.Pow(v/u, 0.25)
		}
		s.w.factors, s.h.factors = append(s.w.factors, size*balance), append(s.h.factors, size/balance)
	}
	return s, nil
}

// positiveShares returns the sum of the squares of the positive elements in each column.
func positiveShares(vectors linalg.Dense[float64]) []float64 {
	shares := make([]float64, vectors.Cols)
	for i := range vectors.Rows {
		for k, v := range vectors.Row(i) {
			shares[k] += v * (v + math.Abs(v)) / 2
		}
	}
	return shares
}

func (s start) random() bool { return s.h.factors == nil }

// addTo adds the parts to dst.
func (p singularParts) addTo(ctx context.Context, dst dense) error {
	return linalg.EachRowRange(ctx, p.vectors, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			row := dst.Row(i)
			for k, v := range p.vectors.Row(i) {
				row[k] += float32(max(0, v*p.factors[k]))
			}
		}
	})
}

// draw fills each row i of dst with uniform numbers of the given mean. Each side
// of each start has a stream of its own.
func (s start) draw(ctx context.Context, dst dense, side int, mean func(i int) float32) error {
	return linalg.EachRowRange(ctx, dst, func(lo, hi int) {
		source := rand.NewPCG(s.seed, uint64(2*s.number+side)<<32|uint64(lo))
		for i := lo; i < hi; i++ {
			row, unit := dst.Row(i), mean(i)*0x1p-23
			for k := range row {
				row[k] = unit * float32(int32(source.Uint64()>>40)+1)
			}
		}
	})
}
