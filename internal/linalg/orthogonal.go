package linalg

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/semspace/semspace/internal/kernel"
)

// An Orthogonalizer extends orthonormal bases block by block. It is not safe
// for concurrent use.
//
// Each pass is classical Gram–Schmidt against the basis, followed within the
// block by Cholesky QR. Passes repeat until one no longer shortens any column
// by much, which proves that its result is orthonormal.
type Orthogonalizer[T Float] struct {
	rng  *rand.PCG
	sums Accumulator[T]
}

// NewOrthogonalizer returns an orthogonalizer whose random directions follow from seed.
func NewOrthogonalizer[T Float](seed uint64) *Orthogonalizer[T] {
	return &Orthogonalizer[T]{rng: rand.NewPCG(seed, 0)}
}

// Coefficients describe a block in terms of a basis Q and the block's own
// orthonormal replacement W: the block was Q·C + W·R.
type Coefficients struct{ C, R Dense[float64] }

// CopyTo stacks C on R at the top of dst.
func (co Coefficients) CopyTo(dst Dense[float64]) {
	Copy(dst, co.C)
	Copy(dst.RowRange(co.C.Rows, dst.Rows), co.R)
}

// tiny is a length that counts as zero, because squares near it underflow.
// Callers scale their problems so that it is far below rounding error.
func tiny[T Float]() float64 {
	if Epsilon[T]() > Epsilon[float64]() {
		return 1e-14
	}
	return 1e-140
}

// Randomize fills m with random values.
func (o *Orthogonalizer[T]) Randomize(m Dense[T]) {
	for i := range m.Rows {
		row := m.Row(i)
		var bits uint64
		for j := range row {
			if j%2 == 0 {
				bits = o.rng.Uint64()
			}
			row[j], bits = T(int32(bits))*0x1p-31, bits>>32
		}
	}
}

// Extend makes the first width columns of the block w orthonormal, and
// orthogonal to q. Its other columns must be zero. Where w has too few
// independent directions it takes random ones, with zero coefficients.
//
// If w is known to lie mostly in the last few blocks of q, recent says how many,
// and a first pass over only those usually spares a second over all of q.
func (o *Orthogonalizer[T]) Extend(ctx context.Context, q Basis[T], w Dense[T], width, recent int) (Coefficients, error) {
	const mostPasses = 12
	lanes := kernel.Lanes[T]()
	co := Coefficients{C: NewDense[float64](len(q)*lanes, width), R: Identity(width)}
	negligible := 0.0
	for pass := range mostPasses {
		first := 0
		if pass == 0 && recent > 0 {
			first = max(0, len(q)-recent)
		}
		c, gram, err := o.project(ctx, q[first:], w, pass > 0)
		if err != nil {
			return co, err
		}
		c, gram = c.ColRange(0, width), gram.RowRange(0, width).ColRange(0, width)
		addProduct(co.C.RowRange(first*lanes, co.C.Rows), c, co.R)
		lengths := lengthsBefore(c, gram)
		if pass == 0 {
			negligible = max(Epsilon[T]()*slices.Max(lengths)/16, tiny[T]())
		}
		if longest := slices.Max(lengths); !(longest <= math.MaxFloat64) {
			return co, ErrNotFinite
		}
		f := factorGram[T](gram, lengths, co.R)
		r := NewDense[float64](width, width)
		addProduct(r, f.r, co.R)
		co.R = r
		if err := transform(ctx, w, f.inverse); err != nil {
			return co, err
		}
		if f.settled && first == 0 {
			return co, nil
		}
		o.replaceLost(w, co.R, negligible, f.weak)
	}
	return co, errors.New("no direction is left that is orthogonal to the basis")
}

// Orthonormalize makes the first width columns of b orthonormal; the others must
// be zero. It returns the block upper triangular r for which the old b is b·r.
func (o *Orthogonalizer[T]) Orthonormalize(ctx context.Context, b Basis[T], width int) (Dense[float64], error) {
	r, lanes := NewDense[float64](width, width), kernel.Lanes[T]()
	for i, block := range b {
		end := min(width, (i+1)*lanes)
		co, err := o.Extend(ctx, b[:i], block, end-i*lanes, 0)
		if err != nil {
			return r, err
		}
		co.CopyTo(r.ColRange(i*lanes, end))
	}
	return r, nil
}

// replaceLost draws new columns for those that hold nothing but rounding errors.
func (o *Orthogonalizer[T]) replaceLost(w Dense[T], r Dense[float64], negligible float64, weak []bool) {
	for j := range r.Rows {
		if row := r.Row(j); weak[j] && norm(row) <= negligible {
			clear(row)
			o.Randomize(w.ColRange(j, j+1))
		}
	}
}

// chunkHeight returns the rows of a block for one task. The more there are the
// better the basis streams past them, for as long as they fit the second-level cache.
func chunkHeight(rows int) int { return max(512, min(4096, RoundUp(rows/8+1, 64))) }

// project subtracts q·c from w, where c = qᵀ·w, and returns c and the new wᵀ·w.
// Unit says that the columns of w are about 1 long.
func (o *Orthogonalizer[T]) project(ctx context.Context, q Basis[T], w Dense[T], unit bool) (c, gram Dense[float64], err error) {
	kernels, lanes := kernel.For[T](), w.Cols
	height := chunkHeight(w.Rows)
	chunks, square := ceilDiv(w.Rows, height), lanes*lanes
	blockRows := func(block Dense[T], chunk int) []T {
		return block.RowRange(chunk*height, min((chunk+1)*height, w.Rows)).Data
	}
	products, squares := NewBlock[T](len(q)*lanes), NewBlock[T](lanes)
	err = o.sums.Sum(ctx, products.Data, chunks, chunks, func(_, chunk int, sum []T) {
		for i, block := range q {
			kernels.Inner(sum[i*square:], blockRows(block, chunk), blockRows(w, chunk))
		}
	})
	if err != nil {
		return c, gram, err
	}
	needed := dropNegligible(products, unit)
	c = Convert[float64](products)
	Scale(products, products, -1)
	err = o.sums.Sum(ctx, squares.Data, chunks, chunks, func(_, chunk int, sum []T) {
		rows := blockRows(w, chunk)
		for _, i := range needed {
			kernels.Combine(rows, blockRows(q[i], chunk), products.Data[i*square:], true)
		}
		kernels.Inner(sum, rows, rows)
	})
	return c, Convert[float64](squares), err
}

// dropNegligible zeroes the square blocks of c that are not worth subtracting from
// columns of unit length, and lists the others. Lanczos vectors lose their
// orthogonality to few directions, so this often saves reading much of the basis.
func dropNegligible[T Float](c Dense[T], unit bool) (needed []int) {
	limit := T(Epsilon[T]())
	for i := range c.Rows / c.Cols {
		block := c.RowRange(i*c.Cols, (i+1)*c.Cols).Data
		if unit && !slices.ContainsFunc(block, func(v T) bool { return v <= -limit || v >= limit }) {
			clear(block)
		} else {
			needed = append(needed, i)
		}
	}
	return needed
}

// transform overwrites the block w with w·m.
func transform[T Float](ctx context.Context, w Dense[T], m Dense[float64]) error {
	factor := NewBlock[T](w.Cols)
	Copy(factor, m)
	return EachRowRange(ctx, w, func(lo, hi int) {
		rows := w.RowRange(lo, hi).Data
		kernel.For[T]().Combine(rows, rows, factor.Data, false)
	})
}

// lengthsBefore returns the lengths that the columns had before projection.
func lengthsBefore(c, gram Dense[float64]) []float64 {
	lengths := make([]float64, gram.Cols)
	for i := range c.Rows {
		for j, v := range c.Row(i) {
			lengths[j] += v * v
		}
	}
	for j := range lengths {
		lengths[j] = math.Sqrt(lengths[j] + gram.Row(j)[j])
	}
	return lengths
}

// addProduct adds a·b to dst, for matrices too narrow to be worth packing.
func addProduct(dst, a, b Dense[float64]) {
	kernels := kernel.For[float64]()
	for i := range a.Rows {
		for k, v := range a.Row(i) {
			kernels.Axpy(v, b.Row(k), dst.Row(i))
		}
	}
}

func norm(x []float64) float64 { return math.Sqrt(kernel.For[float64]().Dot(x, x)) }
