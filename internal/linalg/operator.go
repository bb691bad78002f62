package linalg

import "context"

// An Operator multiplies dense matrices by a matrix A. The methods may reuse
// scratch space, so they are not safe for concurrent use.
type Operator[T Float] interface {
	Dims() (rows, cols int)
	// Apply computes the products that job asks for.
	Apply(ctx context.Context, job Products[T]) error
}

// Products asks for Mid = A·X, for Y = Aᵀ·Mid, or for both, which is one pass
// over A. Matrices left empty are not involved: without X, Mid is the input; and
// with both X and Y, Mid may be left out if the caller has no use for it.
type Products[T Float] struct{ X, Mid, Y Dense[T] }

func (p Products[T]) width() int { return max(p.X.Cols, p.Mid.Cols) }

// inParts calls apply on at most width columns of the job at a time.
func (p Products[T]) inParts(ctx context.Context, width int, apply func(context.Context, Products[T]) error) error {
	for lo := 0; lo < p.width(); lo += width {
		part := func(m Dense[T]) Dense[T] {
			if !m.given() {
				return m
			}
			return m.ColRange(lo, min(lo+width, m.Cols))
		}
		if err := apply(ctx, Products[T]{part(p.X), part(p.Mid), part(p.Y)}); err != nil {
			return err
		}
	}
	return nil
}

func (m Dense[T]) given() bool { return m.Cols > 0 }
