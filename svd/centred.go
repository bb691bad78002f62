package svd

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/semspace/semspace/internal/csr"
	"github.com/semspace/semspace/internal/linalg"
)

// centredMatrix is the input of a PCA.
type centredMatrix struct {
	matrixInput
	scale bool
}

func (in centredMatrix) prepare(ctx context.Context, src *source, rank int) error {
	if src.rows.size < 2 {
		return errOneRow
	}
	return in.visit(ctx, cases{
		single: func(a linalg.Dense[float32], transposed bool) error {
			return centreDense(ctx, src, a, transposed, in.scale)
		},
		double: func(a dense, transposed bool) error { return centreDense(ctx, src, a, transposed, in.scale) },
		sparse: func(a csr.Matrix[float64], transposed bool) (err error) {
			if transposed {
				if a, err = a.Transpose(ctx); err != nil {
					return err
				}
			}
			return centreSparse(ctx, src, a, in.scale, rank)
		},
	})
}

// centreDense centres a copy.
func centreDense[S linalg.Float](ctx context.Context, src *source, a linalg.Dense[S], transposed, scale bool) (err error) {
	if transposed {
		a = a.T()
	}
	src.centring, _, _, err = measure(ctx, a.Rows, a.Cols, scale, func(i int, visit func(j int, x float64)) {
		for j, x := range a.Row(i) {
			visit(j, float64(x))
		}
	})
	if err != nil {
		return err
	}
	c, centred := src.centring, linalg.NewDense[float64](a.Rows, a.Cols)
	err = linalg.EachRowRange(ctx, a, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			out := centred.Row(i)
			for j, x := range a.Row(i) {
				out[j] = (float64(x) - c.mean[j]) / c.divisor(j)
			}
		}
	})
	if err != nil {
		return err
	}
	return prepareDense(ctx, src, centred, false)
}

// centreSparse leaves the means to a term of rank one. Subtracting that would
// cancel most digits of a column whose mean dwarfs its deviation, but such a
// column is mostly filled, and is centred in place for at most twice its cells.
func centreSparse(ctx context.Context, src *source, a csr.Matrix[float64], scale bool, rank int) (err error) {
	if a, src.cols.used, err = linalg.DropEmptyCols(ctx, a, rank); err != nil {
		return err
	}
	c, columns, lengths, err := measure(ctx, a.Rows, a.Cols, scale, func(i int, visit func(j int, x float64)) {
		columns, values := a.Row(i)
		for k, j := range columns {
			visit(int(j), values[k])
		}
	})
	if err != nil {
		return err
	}
	var filled []int32
	shifts := make([]float64, a.Cols)
	for j, column := range columns {
		if column.cells > a.Rows/2 {
			filled = append(filled, int32(j))
		} else {
			shifts[j] = -c.mean[j] / c.divisor(j)
		}
	}
	if filled != nil || scale {
		if a, err = c.rewrite(ctx, a, filled); err != nil {
			return err
		}
	}
	if err := orientSparse(ctx, src, a, false, linalg.Wrap(1, len(lengths), lengths)); err != nil {
		return err
	}
	src.centring = c
	floats.Scale(src.scale, shifts)
	src.addLowRank(ones(a.Rows), linalg.Wrap(a.Cols, 1, shifts))
	return nil
}

// rewrite returns a with every column scaled, and the filled ones centred.
func (c *centring) rewrite(ctx context.Context, a csr.Matrix[float64], filled []int32) (csr.Matrix[float64], error) {
	room := slices.Clone(a.Offsets)
	for i := range room {
		room[i] += i * len(filled)
	}
	means := csr.Term{Factor: 1, Columns: filled}
	for _, j := range filled {
		means.Values = append(means.Values, -c.mean[j])
	}
	return csr.Build(ctx, a.Cols, csr.Split(room, csr.Grain), room, func(_, i int, columns []int32, values []float64) (int, error) {
		row := csr.Term{Factor: 1}
		row.Columns, row.Values = a.Row(i)
		n := csr.Merge(row, means, columns, values)
		for k, j := range columns[:n] {
			values[k] /= c.divisor(int(j))
		}
		return n, nil
	})
}

func ones(n int) dense { return linalg.Wrap(n, 1, slices.Repeat([]float64{1}, n)) }

// centredOperator finds the means with one more product.
type centredOperator struct{ operatorInput }

func (in centredOperator) prepare(ctx context.Context, src *source, rank int) error {
	rows := src.rows.size
	if rows < 2 {
		return errOneRow
	}
	if err := in.operatorInput.prepare(ctx, src, rank); err != nil {
		return err
	}
	mean := linalg.NewDense[float64](src.cols.size, 1)
	if err := in.a.Multiply(ctx, asGonum(mean), asGonum(ones(rows)), true); err != nil {
		return err
	}
	floats.Scale(1/float64(rows), mean.Data)
	src.centring = &centring{mean: slices.Clone(mean.Data)}
	length, unit, err := linalg.Norm(ctx, mean)
	if err != nil {
		return err
	}
	if src.cancelled = math.Sqrt(float64(rows)) * length * (src.scale / unit); src.norm >= 0 {
		src.norm = math.Sqrt(max(0, src.norm*src.norm-src.cancelled*src.cancelled))
	}
	floats.Scale(-src.scale, mean.Data)
	src.addLowRank(ones(rows), mean)
	return nil
}
