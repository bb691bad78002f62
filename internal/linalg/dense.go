// Package linalg is the threaded linear algebra under the solvers: dense and
// sparse products, orthogonalisation, and small eigenvalue and singular value
// problems. Every result is the same, bit for bit, at any worker count.
package linalg

import (
	"context"
	"unsafe"

	"github.com/semspace/semspace/internal/kernel"
	"github.com/semspace/semspace/internal/mem"
	"github.com/semspace/semspace/internal/parallel"
)

// Float is the type of an element.
type Float = kernel.Float

// Epsilon returns the distance from 1 to the next larger T.
func Epsilon[T Float]() float64 {
	if unsafe.Sizeof(T(0)) == 4 {
		return 0x1p-23
	}
	return 0x1p-52
}

// Dense is a row-major matrix, or a view of part of one. Its fields are those
// of gonum's blas64.General, so that it converts to and from that.
type Dense[T Float] struct {
	Rows, Cols int
	Data       []T
	Stride     int
}

// NewDense returns a matrix of zeros that starts on a cache line.
func NewDense[T Float](rows, cols int) Dense[T] { return Wrap(rows, cols, mem.Make[T](rows*cols)) }

// NewBlock returns a block of zeros: a matrix with [kernel.Lanes] columns.
func NewBlock[T Float](rows int) Dense[T] { return NewDense[T](rows, kernel.Lanes[T]()) }

// Wrap returns the matrix whose rows follow each other in data.
func Wrap[T Float](rows, cols int, data []T) Dense[T] {
	return Dense[T]{Rows: rows, Cols: cols, Data: data[:rows*cols], Stride: cols}
}

// Identity returns the n × n identity matrix.
func Identity(n int) Dense[float64] {
	m := NewDense[float64](n, n)
	for i := range n {
		m.Row(i)[i] = 1
	}
	return m
}

// Row returns row i without copying.
func (m Dense[T]) Row(i int) []T { return m.Data[i*m.Stride:][:m.Cols] }

// RowRange returns a view of rows lo to hi.
func (m Dense[T]) RowRange(lo, hi int) Dense[T] {
	if lo == hi {
		return Dense[T]{Cols: m.Cols, Stride: m.Stride}
	}
	return Dense[T]{Rows: hi - lo, Cols: m.Cols, Data: m.Data[lo*m.Stride : (hi-1)*m.Stride+m.Cols], Stride: m.Stride}
}

// ColRange returns a view of columns lo to hi.
func (m Dense[T]) ColRange(lo, hi int) Dense[T] {
	return Dense[T]{Rows: m.Rows, Cols: hi - lo, Data: m.Data[min(lo, len(m.Data)):], Stride: m.Stride}
}

// T returns a transposed copy.
func (m Dense[T]) T() Dense[T] {
	const band = 16 // rows whose lines stay in cache while their columns are read
	t := NewDense[T](m.Cols, m.Rows)
	for lo := 0; lo < m.Rows; lo += band {
		for j := range m.Cols {
			out := t.Row(j)[lo:min(lo+band, m.Rows)]
			for i := range out {
				out[i] = m.Data[(lo+i)*m.Stride+j]
			}
		}
	}
	return t
}

// Release gives up the memory of m at once; see [mem.Release].
func (m Dense[T]) Release() { mem.Release(m.Data) }

// ScaleCols multiplies each column by its factor.
func (m Dense[T]) ScaleCols(factors []T) {
	for i := range m.Rows {
		row := m.Row(i)
		for j, f := range factors[:len(row)] {
			row[j] *= f
		}
	}
}

// isBlock reports whether kernels can use m as it is.
func (m Dense[T]) isBlock() bool { return m.Cols == kernel.Lanes[T]() && m.Stride == m.Cols }

// Copy sets dst to src.
func Copy[D, S Float](dst Dense[D], src Dense[S]) {
	same, ok := any(src).(Dense[D])
	switch {
	case !ok:
		Scale(dst, src, 1)
	case src.Cols == kernel.Lanes[D]():
		kernel.For[D]().CopyLines(dst.Data, dst.Stride, same.Data, same.Stride, src.Rows)
	default:
		for i := range src.Rows {
			copy(dst.Row(i), same.Row(i))
		}
	}
}

// Scale sets dst to factor·src. The two may be the same.
func Scale[D, S Float](dst Dense[D], src Dense[S], factor float64) {
	if src.Stride == src.Cols && dst.Stride == src.Cols {
		kernel.Scale(dst.Data, src.Data[:src.Rows*src.Cols], factor)
		return
	}
	for i := range src.Rows {
		kernel.Scale(dst.Row(i), src.Row(i), factor)
	}
}

// Convert returns a copy of m with elements of type D.
func Convert[D, S Float](m Dense[S]) Dense[D] {
	c := NewDense[D](m.Rows, m.Cols)
	Copy(c, m)
	return c
}

// streamGrain is the number of elements in a task that makes one pass over them.
const streamGrain = 1 << 16

// EachRowRange runs body on ranges of rows of m in parallel.
func EachRowRange[T Float](ctx context.Context, m Dense[T], body func(lo, hi int)) error {
	return parallel.Range(ctx, m.Rows, streamGrain/max(m.Cols, 1), func(_, lo, hi int) error {
		body(lo, hi)
		return nil
	})
}

// CopyParallel is [Copy] on all workers.
func CopyParallel[D, S Float](ctx context.Context, dst Dense[D], src Dense[S]) error {
	return EachRowRange(ctx, src, func(lo, hi int) { Copy(dst.RowRange(lo, hi), src.RowRange(lo, hi)) })
}

// ScaleColsParallel is [Dense.ScaleCols] on all workers.
func ScaleColsParallel[T Float](ctx context.Context, m Dense[T], factors []T) error {
	return EachRowRange(ctx, m, func(lo, hi int) { m.RowRange(lo, hi).ScaleCols(factors) })
}

// A Buffer is scratch space that grows to the largest size asked of it.
type Buffer[T Float] struct{ data []T }

// Dense returns a matrix with arbitrary contents, valid until the next call.
func (b *Buffer[T]) Dense(rows, cols int) Dense[T] {
	if len(b.data) < rows*cols {
		b.data = mem.Make[T](rows * cols)
	}
	return Wrap(rows, cols, b.data)
}

func ceilDiv(n, d int) int { return (n + d - 1) / d }

// RoundUp returns the least multiple of d that is at least n.
func RoundUp(n, d int) int { return ceilDiv(n, d) * d }
