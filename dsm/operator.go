package dsm

import (
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/internal/linalg"
)

// An Operator is a matrix A that is known only by its products, such as one that
// is never stored, or is stored on disk or on other machines. [*Matrix] and
// [*Space] are operators too.
//
// An operator may also implement [Operator32] and [SquaredNormer], and may have
// the RowLabels and ColLabels methods of [Vectors]. A solver calls it from one
// goroutine at a time.
type Operator interface {
	// Dims returns the shape of A.
	Dims() (rows, cols int)
	// Multiply sets dst to A·x, or to Aᵀ·x if transpose is true. The two already
	// have their shapes, dst holds arbitrary values, and x must not be changed.
	// They do not overlap, their strides may exceed their widths, and neither may
	// be used after the call.
	Multiply(ctx context.Context, dst, x *mat.Dense, transpose bool) error
}

// An Operator32 can also multiply in single precision. Solvers use that where it
// is accurate enough, for it moves half the bytes.
type Operator32 interface {
	Operator
	// Multiply32 is Multiply for float32 matrices.
	Multiply32(ctx context.Context, dst, x blas32.General, transpose bool) error
}

// A SquaredNormer is an [Operator] that knows the sum of its squared cells,
// without which a model cannot say what share of that sum it keeps.
type SquaredNormer interface {
	Operator
	// SquaredNorm returns the square of the Frobenius norm.
	SquaredNorm() float64
}

// Multiply implements [Operator]. It is safe for concurrent use.
func (m *Matrix) Multiply(ctx context.Context, dst, x *mat.Dense, transpose bool) error {
	return multiply(ctx, linalg.NewSparse(m.cells), dst, x, transpose)
}

// Multiply implements [Operator]. It is safe for concurrent use.
func (s *Space) Multiply(ctx context.Context, dst, x *mat.Dense, transpose bool) error {
	return multiply(ctx, linalg.NewScaled[float64](linalg.Wrap(s.rows, s.cols, s.data), 1), dst, x, transpose)
}

// SquaredNorm implements [SquaredNormer].
func (m *Matrix) SquaredNorm() float64 { return sumOfSquares(m.cells.Values) }

// SquaredNorm implements [SquaredNormer].
func (s *Space) SquaredNorm() float64 { return sumOfSquares(s.data) }

func sumOfSquares[T linalg.Float](values []T) (sum float64) {
	for _, v := range values {
		sum += float64(v) * float64(v)
	}
	return sum
}

func multiply(ctx context.Context, op linalg.Operator[float64], dst, x *mat.Dense, transpose bool) error {
	in, out := linalg.Dense[float64](x.RawMatrix()), linalg.Dense[float64](dst.RawMatrix())
	rows, cols := op.Dims()
	job := linalg.Products[float64]{X: in, Mid: out}
	if transpose {
		rows, cols, job = cols, rows, linalg.Products[float64]{Mid: in, Y: out}
	}
	if in.Rows != cols || out.Rows != rows || in.Cols != out.Cols || x.IsEmpty() || dst.IsEmpty() {
		return fmt.Errorf("dsm: cannot multiply %d × %d by %d × %d into %d × %d", rows, cols, in.Rows, in.Cols, out.Rows, out.Cols)
	}
	if &in.Data[0] == &out.Data[0] {
		return errors.New("dsm: cannot multiply in place: dst and x are the same matrix")
	}
	return op.Apply(ctx, job)
}
