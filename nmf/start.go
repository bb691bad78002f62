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
	vectors dense
	factors []float32
}

// start returns the n-th start, counted from 0.
func (p plan) start(ctx context.Context, in *input, n int) (start, error) {
	s := start{seed: p.seed, number: n}
	if n > 0 || p.init == Random {
		return s, nil
	}
	budget := svd.Subspace{Oversample: 12, Iterations: 2}
	v, err := in.decompose(dsm.WithProgress(ctx, nil), svd.Randomized{Rank: p.rank, Seed: p.seed, Subspace: &budget})
	if err != nil {
		return s, err
	}
	double := linalg.Dense[float64](v.(mat.RawMatrixer).RawMatrix())
	s.h.vectors = linalg.Convert[float32](double)
	double.Release()
	// A·V is U·Σ, in half the room that the decomposition would take for it.
	s.w.vectors = linalg.NewDense[float32](in.rows, p.rank)
	if err := in.op.Apply(ctx, linalg.Products[float32]{X: s.h.vectors, Mid: s.w.vectors}); err != nil {
		return s, err
	}
	left, right := signedSquares(s.w.vectors), signedSquares(s.h.vectors)
	for k := range p.rank {
		u, v, sign := left[0][k], right[0][k], 1.0
		if u*v < left[1][k]*right[1][k] {
			u, v, sign = left[1][k], right[1][k], -1
		}
		// Both parts get the same length, and their product stays that of the triplet.
		toW, toH := 0.0, 0.0
		if u*v > negligible {
			toW, toH = sign*math.Pow(v/u, 0.25), sign*math.Pow(u/v, 0.25)
		}
		s.w.factors, s.h.factors = append(s.w.factors, float32(toW)), append(s.h.factors, float32(toH))
	}
	return s, nil
}

// signedSquares returns, for each column, the sums of the squares of its positive and of its negative elements.
func signedSquares(vectors dense) [2][]float64 {
	sums := [2][]float64{make([]float64, vectors.Cols), make([]float64, vectors.Cols)}
	for i := range vectors.Rows {
		for k, v := range vectors.Row(i) {
			sums[math.Float32bits(v)>>31][k] += float64(v) * float64(v)
		}
	}
	return sums
}

func (s start) random() bool { return s.h.factors == nil }

// addTo adds the parts to dst.
func (p singularParts) addTo(ctx context.Context, dst dense) error {
	return linalg.EachRowRange(ctx, p.vectors, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			row := dst.Row(i)
			for k, v := range p.vectors.Row(i) {
				row[k] += max(0, v*p.factors[k])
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
