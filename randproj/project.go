package randproj

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/csr"
	"github.com/semspace/semspace/internal/linalg"
)

type dense = linalg.Dense[float32]

const (
	// maxElements bounds a result to 64 GiB.
	maxElements = 1 << 34
	// leastScale, times an element of an index vector, is still a normal float32.
	leastScale = 0x1p-116
)

// asRows returns a as a *dsm.Matrix if it is sparse, and else as a *dsm.Space.
func asRows(ctx context.Context, a mat.Matrix) (dsm.Vectors, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if dsm.IsSparse(a) {
		return dsm.AsMatrix(ctx, a)
	}
	return dsm.AsSpace(ctx, a)
}

// project multiplies rows from [asRows] by the index vectors of the given labels.
func (g *generator) project(ctx context.Context, rows dsm.Vectors, labels *dsm.Vocab) (*dsm.Space, error) {
	n, width := rows.Dims()
	out, err := newVectors(n, g.Dims)
	if err != nil {
		return nil, err
	}
	switch rows := rows.(type) {
	case *dsm.Matrix:
		a := csr.Matrix[float64]{Rows: n, Cols: width}
		if a.Offsets, a.Columns, a.Values = rows.Raw(); len(a.Values) == 0 {
			break
		}
		if err = checkScale(a.Values); err == nil {
			err = g.projectSparse(ctx, out, a, labels.Label)
		}
	case *dsm.Space:
		if err = checkScale(rows.Raw()); err == nil && len(rows.Raw()) > 0 {
			err = g.projectDense(ctx, out, linalg.Wrap(n, width, rows.Raw()), labels.Label)
		}
	}
	if err != nil {
		return nil, err
	}
	return asSpace(out, rows.RowLabels())
}

func newVectors(rows, dims int) (dense, error) {
	if size := float64(rows) * float64(dims); size > min(maxElements, math.MaxInt/4) {
		return dense{}, fmt.Errorf("randproj: %d vectors of %d dimensions would take %.0f GiB, which is past the limit", rows, dims, size*4/(1<<30))
	}
	return linalg.NewDense[float32](rows, dims), nil
}

func asSpace(vectors dense, labels *dsm.Vocab) (*dsm.Space, error) {
	s, err := dsm.NewSpace(vectors.Rows, vectors.Cols, vectors.Data)
	if cell, ok := errors.AsType[*dsm.CellError](err); ok {
		return nil, fmt.Errorf("randproj: the vector of row %s has a scale beyond %.2g, the range of float32; rescale the input", labels.Label(cell.Row), math.MaxFloat32)
	} else if err != nil {
		return nil, err
	}
	return s.WithLabels(labels, nil)
}

// checkScale refuses values that are all too small for float32.
func checkScale[T linalg.Float](values []T) error {
	if slices.ContainsFunc(values, func(v T) bool { return max(v, -v) >= leastScale }) {
		return nil
	}
	var largest T
	for _, v := range values {
		largest = max(largest, v, -v)
	}
	if largest == 0 {
		return nil
	}
	return fmt.Errorf("randproj: vectors of scale %.3g are outside the range of float32; rescale the input", largest)
}

func report(ctx context.Context, done, total int) {
	dsm.Report(ctx, dsm.Progress{Stage: "project", Done: int64(done), Total: int64(total)})
}
