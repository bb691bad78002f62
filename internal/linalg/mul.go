package linalg

import (
	"context"

	"github.com/semspace/semspace/internal/kernel"
	"github.com/semspace/semspace/internal/parallel"
)

// chunkRows is the number of rows that one task multiplies: enough to pay for
// bringing each slab into the cache.
const chunkRows = 40 * kernel.TileRows

// Mul sets dst to a·b. The three must not overlap, and a must have columns.
func Mul[T Float](ctx context.Context, dst, a, b Dense[T]) error {
	var p Packed[T]
	p.resize(b.Rows, b.Cols)
	err := parallel.For(ctx, p.layers(), func(_, layer int) error {
		p.fill(layer, b)
		return nil
	})
	if err != nil {
		return err
	}
	defer p.padded.Release()
	slab, chunks := slabCols[T](), ceilDiv(a.Rows, chunkRows)
	slabs := ceilDiv(b.Cols, slab)
	return parallel.For(ctx, chunks*slabs, func(_, task int) error {
		top, left := task/slabs*chunkRows, task%slabs*slab
		bottom := min(top+chunkRows, a.Rows)
		p.multiply(dst.RowRange(top, bottom), rowsOf(a.RowRange(top, bottom)), product{lo: left, hi: min(left+slab, b.Cols)})
		return nil
	})
}

// Product returns the product of its factors.
func Product[T Float](ctx context.Context, first Dense[T], rest ...Dense[T]) (Dense[T], error) {
	for _, b := range rest {
		dst := NewDense[T](first.Rows, b.Cols)
		if err := Mul(ctx, dst, first, b); err != nil {
			return Dense[T]{}, err
		}
		first = dst
	}
	return first, nil
}

// MulInPlace overwrites the leading columns of a with a·b and returns them.
func MulInPlace[T Float](ctx context.Context, a, b Dense[T]) (Dense[T], error) {
	p, out := Pack(b), a.ColRange(0, b.Cols)
	scratch := make([]Buffer[T], parallel.Workers(ctx))
	return out, parallel.Range(ctx, a.Rows, chunkRows, func(worker, lo, hi int) error {
		old := scratch[worker].Dense(hi-lo, a.Cols)
		Copy(old, a.RowRange(lo, hi))
		p.Mul(out.RowRange(lo, hi), old)
		return nil
	})
}

// Symmetric returns aᵀ·b for tall matrices whose product is known to be
// symmetric, which halves the work.
func Symmetric[T Float](ctx context.Context, a, b Dense[T]) (Dense[T], error) {
	const depth = 256
	dst := NewDense[T](a.Cols, b.Cols)
	packed := make([]Packed[T], parallel.Workers(ctx))
	chunks := ceilDiv(a.Rows, depth)
	err := new(Accumulator[T]).Sum(ctx, dst.Data, chunks, chunks/4, func(worker, chunk int, sum []T) {
		lo, hi := chunk*depth, min((chunk+1)*depth, a.Rows)
		packed[worker].Repack(b.RowRange(lo, hi))
		packed[worker].addTransposed(Wrap(dst.Rows, dst.Cols, sum), a.RowRange(lo, hi), true)
	})
	MirrorUpper(dst)
	return dst, err
}

// MirrorUpper copies the upper triangle of a square matrix to the lower.
func MirrorUpper[T Float](m Dense[T]) {
	for i := range m.Rows {
		row := m.Row(i)[:i]
		for j := range row {
			row[j] = m.Data[j*m.Stride+i]
		}
	}
}
