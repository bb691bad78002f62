package linalg

import (
	"context"

	"github.com/semspace/semspace/internal/kernel"
	"github.com/semspace/semspace/internal/mem"
	"github.com/semspace/semspace/internal/parallel"
)

// A Basis is a tall matrix stored as a list of blocks side by side. It grows
// without moving, and kernels read each block as one stream.
type Basis[T Float] []Dense[T]

// NewBasis returns blocks that lie in the spare memory, as far as that reaches,
// and then in one allocation of zeros, of which the system supplies only the
// pages that get used. The first result is all of them, the second those allocated.
func NewBasis[T Float](rows, blocks int, spare ...[]float64) (all, own Basis[T]) {
	lanes := kernel.Lanes[T]()
	carve := func(room []T) {
		for ; len(all) < blocks && len(room) >= rows*lanes; room = room[rows*lanes:] {
			all = append(all, Wrap(rows, lanes, room))
		}
	}
	for _, room := range spare {
		carve(mem.Reuse[T](room))
	}
	borrowed := len(all)
	carve(NewBlock[T](rows * (blocks - borrowed)).Data)
	return all, all[borrowed:]
}

// ToBasis copies m into blocks, filling the last with zero columns.
func ToBasis[T, S Float](ctx context.Context, m Dense[S]) (Basis[T], error) {
	b, _ := NewBasis[T](m.Rows, ceilDiv(m.Cols, kernel.Lanes[T]()))
	return b, EachRowRange(ctx, m, func(lo, hi int) { setRows(b, lo, m.RowRange(lo, hi)) })
}

// setRows copies rows into b from row top on.
func setRows[T, S Float](b Basis[T], top int, rows Dense[S]) {
	lanes := kernel.Lanes[T]()
	for j := 0; j < rows.Cols; j += lanes {
		Copy(b[j/lanes].RowRange(top, top+rows.Rows), rows.ColRange(j, min(j+lanes, rows.Cols)))
	}
}

// Release gives up the memory of a basis that is one allocation. One call for all
// blocks is far cheaper than one for each, which would split the huge pages.
func (b Basis[T]) Release() {
	if len(b) > 0 {
		mem.Release(b[0].Data[:len(b)*len(b[0].Data)])
	}
}

// Columns returns a copy of the first width columns of b.
func (b Basis[T]) Columns(ctx context.Context, width int) (Dense[float64], error) {
	dst := NewDense[float64](b[0].Rows, width)
	return dst, EachRowRange(ctx, dst, func(lo, hi int) { getRows(dst.RowRange(lo, hi), b, lo) })
}

// getRows is the reverse of setRows.
func getRows[D, T Float](rows Dense[D], b Basis[T], top int) {
	lanes := kernel.Lanes[T]()
	for j := 0; j < rows.Cols; j += lanes {
		Copy(rows.ColRange(j, rows.Cols), b[j/lanes].RowRange(top, top+rows.Rows).ColRange(0, min(lanes, rows.Cols-j)))
	}
}

// Times returns b·y, using as many columns of b as y has rows.
func (b Basis[T]) Times(ctx context.Context, y Dense[float64]) (Dense[float64], error) {
	dst := NewDense[float64](b[0].Rows, y.Cols)
	return dst, b.times(ctx, y, func(top int, rows Dense[T]) { Copy(dst.RowRange(top, top+rows.Rows), rows) })
}

// Rotate overwrites the leading columns of b with b·y.
func (b Basis[T]) Rotate(ctx context.Context, y Dense[float64]) error {
	return b.times(ctx, y, func(top int, rows Dense[T]) { setRows(b, top, rows) })
}

// times hands each chunk of rows of b·y to emit, once those rows of b have been read.
func (b Basis[T]) times(ctx context.Context, y Dense[float64], emit func(top int, rows Dense[T])) error {
	p, lanes := Pack(Convert[T](y)), kernel.Lanes[T]()
	scratch := make([][2]Buffer[T], parallel.Workers(ctx))
	return parallel.Range(ctx, b[0].Rows, chunkRows, func(worker, lo, hi int) error {
		in, out := scratch[worker][0].Dense(hi-lo, RoundUp(y.Rows, lanes)), scratch[worker][1].Dense(hi-lo, y.Cols)
		getRows(in, b, lo)
		p.Mul(out, in)
		emit(lo, out)
		return nil
	})
}
