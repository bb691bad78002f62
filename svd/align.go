package svd

import (
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/linalg"
)

// Align is a [dsm.Reducer] that rotates vectors to lie as close as they can to
// those of another space: it solves the orthogonal Procrustes problem. As the
// last step of a pipeline it keeps a refit comparable with vectors stored earlier.
//
// Distances and angles within the rotated space do not change. So To must have at
// least as many dimensions, and the result has those of To.
type Align struct {
	// To is the space to turn towards. Rows are paired by label, and those on one
	// side only have no say. Without labels they are paired by position.
	To dsm.Vectors
}

// Reduce implements [dsm.Reducer] by calling [Align.Fit].
func (al Align) Reduce(ctx context.Context, a mat.Matrix) (dsm.Model, error) {
	model, err := al.Fit(ctx, a)
	if err != nil {
		return nil, err
	}
	return model, nil
}

// Fit finds the rotation of a. It needs at least as many paired rows as a
// has dimensions, since fewer leave the rotation undetermined.
func (al Align) Fit(ctx context.Context, a mat.Matrix) (*Alignment, error) {
	if al.To == nil {
		return nil, errors.New("svd: there is no space to align to")
	}
	from, err := dsm.AsSpace(ctx, a)
	if err != nil {
		return nil, err
	}
	to, err := dsm.AsSpace(ctx, al.To)
	if err != nil {
		return nil, err
	}
	x, y := pairRows(from, to)
	if x.Cols > y.Cols {
		return nil, fmt.Errorf("svd: aligning %d dimensions with %d would lose some; reduce to %[2]d first", x.Cols, y.Cols)
	}
	if x.Rows < x.Cols || x.Cols == 0 {
		return nil, fmt.Errorf("svd: the spaces share %d rows, too few to align %d dimensions with %d", x.Rows, x.Cols, y.Cols)
	}
	cross := linalg.NewDense[float64](x.Cols, y.Cols)
	if err := linalg.NewScaled[float64](x, 1).Apply(ctx, linalg.Products[float64]{Mid: y, Y: cross}); err != nil {
		return nil, err
	}
	svd, err := Exact{Rank: x.Cols, Tol: 1e-12}.Fit(ctx, asGonum(cross))
	if err != nil {
		return nil, err
	}
	rotation, err := linalg.Product(ctx, svd.u, svd.v.T())
	if err != nil {
		return nil, err
	}
	m := &Alignment{rotation: rotation, cols: axis{size: x.Cols, labels: from.ColLabels()}}
	m.vectors, err = m.Project(ctx, from)
	return m, err
}

// pairRows returns the rows that two spaces share, in the same order.
func pairRows(from, to *dsm.Space) (x, y dense) {
	a, b := denseOf(from), denseOf(to)
	partners := axis{size: a.Rows, labels: from.RowLabels()}.within(axis{size: b.Rows, labels: to.RowLabels()})
	x, y = linalg.NewDense[float64](min(a.Rows, b.Rows), a.Cols), linalg.NewDense[float64](min(a.Rows, b.Rows), b.Cols)
	n := 0
	for i, j := range partners {
		if j >= 0 {
			linalg.Copy(x.RowRange(n, n+1), a.RowRange(i, i+1))
			linalg.Copy(y.RowRange(n, n+1), b.RowRange(j, j+1))
			n++
		}
	}
	return x.RowRange(0, n), y.RowRange(0, n)
}

// An Alignment is the model of [Align].
type Alignment struct {
	rotation dense
	cols     axis
	vectors  dsm.Vectors
}

// Rotation returns the matrix by which vectors are multiplied. It shares the model's memory.
func (m *Alignment) Rotation() mat.Matrix { return asGonum(m.rotation) }

// Vectors implements [dsm.Model].
func (m *Alignment) Vectors() dsm.Vectors { return m.vectors }

// Project implements [dsm.Model].
func (m *Alignment) Project(ctx context.Context, rows mat.Matrix) (dsm.Vectors, error) {
	f := factors{cols: m.cols, v: m.rotation}
	product, labels, err := f.timesV(ctx, rows, 0, m.rotation.Cols)
	if err != nil {
		return nil, err
	}
	return toVectors(ctx, product, labels)
}

// Trim implements [dsm.Trimmer].
func (m *Alignment) Trim() dsm.Model { return &Alignment{rotation: m.rotation, cols: m.cols} }

const alignmentKind = "align"

// Record implements [dsm.Recorder].
func (m *Alignment) Record() (*dsm.Record, error) {
	return &dsm.Record{
		Kind: alignmentKind, Vectors: m.vectors,
		Arrays: map[string]dsm.Array{"rotation": dsm.NewArray(m.rotation.Data, m.rotation.Rows, m.rotation.Cols)},
		Vocabs: map[string]*dsm.Vocab{"cols": m.cols.labels},
	}, nil
}

func decodeAlignment(_ context.Context, r *dsm.Record) (dsm.Model, error) {
	data, err := dsm.ArrayOf[float64](r, "rotation", -1, -1)
	if err != nil {
		return nil, err
	}
	shape := r.Arrays["rotation"].Shape()
	if len(data) == 0 || shape[0] > shape[1] {
		return nil, fmt.Errorf("a rotation cannot take %d dimensions to %d", shape[0], shape[1])
	}
	m := &Alignment{linalg.Wrap(shape[0], shape[1], data), axis{size: shape[0], labels: r.Vocabs["cols"]}, r.Vectors}
	if m.vectors != nil {
		if _, cols := m.vectors.Dims(); cols != m.rotation.Cols {
			return nil, fmt.Errorf("the vectors have %d dimensions, not %d", cols, m.rotation.Cols)
		}
	}
	return m, m.cols.check("columns")
}
