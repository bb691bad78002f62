package nmf

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"

	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/linalg"
	"github.com/semspace/semspace/svd"
)

func readOperator(a dsm.SquaredNormer) (*input, error) {
	if v := reflect.ValueOf(a); !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() {
		return nil, errors.New("the operator is nil")
	}
	square := a.SquaredNorm()
	if !(0 <= square && square <= math.MaxFloat64) {
		return nil, fmt.Errorf("the operator's squared norm is %v, but must be finite and not negative", square)
	}
	in := &input{scale: linalg.UnitScale(math.Sqrt(square))}
	in.rows, in.cols = a.Dims()
	in.square, in.op = square*in.scale*in.scale, &foreign{Operator: a, scale: in.scale}
	if l, ok := a.(labelled); ok {
		in.rowLabels, in.colLabels = l.RowLabels(), l.ColLabels()
	}
	if in.rowLabels != nil && in.rowLabels.Len() != in.rows || in.colLabels != nil && in.colLabels.Len() != in.cols {
		return nil, fmt.Errorf("the operator's labels do not fit its shape, %d × %d", in.rows, in.cols)
	}
	in.decompose = func(ctx context.Context, r svd.Randomized) (mat.Matrix, error) {
		return rightVectors(r.FitOperator(ctx, a))
	}
	return in, nil
}

// foreign scales a user's operator and rounds it to float32. It computes one product at a time.
type foreign struct {
	dsm.Operator
	scale  float64
	x, dst linalg.Buffer[float64]
}

func (f *foreign) Apply(ctx context.Context, job linalg.Products[float32]) error {
	dst, x, transpose := job.Mid, job.X, job.Y.Cols > 0
	if transpose {
		dst, x = job.Y, job.Mid
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if single, ok := f.Operator.(dsm.Operator32); ok && 0x1p-60 < f.scale && f.scale < 0x1p60 {
		general := func(m dense) blas32.General {
			return blas32.General{Rows: m.Rows, Cols: m.Cols, Stride: m.Stride, Data: m.Data}
		}
		err := single.Multiply32(ctx, general(dst), general(x), transpose)
		linalg.Scale(dst, dst, f.scale)
		return err
	}
	in, out := f.x.Dense(x.Rows, x.Cols), f.dst.Dense(dst.Rows, dst.Cols)
	linalg.Copy(in, x)
	err := f.Multiply(ctx, mat.NewDense(out.Rows, out.Cols, out.Data), mat.NewDense(in.Rows, in.Cols, in.Data), transpose)
	linalg.Scale(dst, out, f.scale)
	return err
}
