package dsm_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/james-bowman/sparse"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
)

// onlyAt hides every method but those of mat.Matrix.
type onlyAt struct{ mat.Matrix }

// ownTranspose is a transposed view whose T method wraps it again.
type ownTranspose struct{ mat.Transpose }

func (o ownTranspose) T() mat.Matrix { return mat.Transpose{Matrix: o} }

func everyKindOfMatrix() []mat.Matrix {
	nine := func() []float64 { return []float64{1, 0, 3, 4, 5, 0, 7, 8, 9} }
	dense := mat.NewDense(2, 3, []float64{0, 2, 0, 4, 0, 6})
	dok := sparse.NewDOK(2, 3)
	dok.Set(1, 2, 5)
	dok.Set(0, 1, 0)
	binary := sparse.NewBinaryVec(3)
	binary.SetBit(1)
	return []mat.Matrix{
		dense, mat.NewDense(3, 3, nine()).Slice(1, 3, 0, 2), onlyAt{dense}, &mat.Dense{}, &dsm.Matrix{}, &dsm.Space{},
		mat.NewVecDense(3, []float64{1, 0, 2}), mat.NewDense(3, 3, nine()).ColView(1),
		mat.NewSymDense(3, nine()), mat.NewTriDense(3, mat.Upper, nine()), mat.NewTriDense(3, mat.Lower, nine()),
		mat.NewDiagDense(3, []float64{1, 0, 2}), mat.NewBandDense(3, 4, 1, 1, nine()), mat.NewBandDense(5, 2, 1, 1, nine()),
		mat.NewSymBandDense(3, 1, nine()[:6]), mat.NewTriBandDense(3, 1, mat.Upper, nine()[:6]), mat.NewTriBandDense(3, 1, mat.Lower, nine()[:6]),
		mat.NewTridiag(3, []float64{1, 2}, []float64{3, 0, 4}, []float64{5, 6}), mat.NewTridiag(1, nil, []float64{3}, nil),
		dok, dok.ToCOO(), dok.ToCSR(), dok.ToCSC(), ownTranspose{mat.Transpose{Matrix: dok}},
		sparse.NewDIA(3, 3, []float64{1, 0, 2}), sparse.NewDIA(2, 4, []float64{1, 2}), sparse.NewDIA(4, 2, []float64{1, 2}),
		sparse.NewVector(4, []int{1, 3}, []float64{2, 5}), binary, sparse.NewBinary(3, 2, []sparse.BinaryVec{*binary, *binary}),
		sparseOf(dense), valid(dsm.NewSpace(2, 2, []float32{0, 1, 2, 3})),
	}
}

func TestEveryKindOfMatrixConverts(t *testing.T) {
	for _, kind := range everyKindOfMatrix() {
		t.Run(fmt.Sprintf("%T", kind), func(t *testing.T) {
			for _, a := range []mat.Matrix{kind, mat.Transpose{Matrix: kind}} {
				wantCells(t, sparseOf(a), onlyAt{a})
				wantCells(t, sparseOf(valid(dsm.AsSpace(t.Context(), a))), onlyAt{a})
				wantCells(t, sparseOf(sparseOf(a).ToCSR()), onlyAt{a})
			}
			wantCells(t, sparseOf(kind.T()), mat.Transpose{Matrix: onlyAt{kind}})
		})
	}
}

func TestRepeatedCellsAreSummedInEveryLayout(t *testing.T) {
	for _, a := range []mat.Matrix{
		sparse.NewCOO(2, 2, []int{0, 0, 1, 0, 1}, []int{0, 0, 1, 1, 1}, []float64{3, 4, 1, 2, 4}),
		sparse.NewCSR(2, 2, []int{0, 3, 5}, []int{0, 1, 0, 1, 1}, []float64{3, 2, 4, 1, 4}),
		sparse.NewCSC(2, 2, []int{0, 2, 5}, []int{0, 0, 1, 0, 1}, []float64{3, 4, 1, 2, 4}),
	} {
		for range 2 { // the first conversion must leave a as it was
			wantCells(t, sparseOf(a), mat.NewDense(2, 2, []float64{7, 2, 0, 5}))
		}
	}
}

func TestSparseInputIsNeverMadeDense(t *testing.T) {
	const side = 1 << 20
	dok := sparse.NewDOK(side, side)
	dok.Set(5, side-1, 2)
	diagonal := make([]float64, side)
	diagonal[9] = 1
	for _, a := range []mat.Matrix{dok, dok.ToCOO(), dok.ToCSC(), dok.ToCSR(), mat.Transpose{Matrix: dok}, mat.NewDiagDense(side, diagonal)} {
		if !dsm.IsSparse(a) || sparseOf(a).NNZ() != 1 {
			t.Errorf("%T is not sparse with one cell", a)
		}
	}
	wantFailures(t, map[string]error{"4096 GiB": failure(dsm.AsSpace(t.Context(), dok))})
}

func TestCellThatIsNotFiniteIsPointedOut(t *testing.T) {
	for _, bad := range []float64{math.NaN(), math.Inf(1)} {
		dense := mat.NewDense(4, 3, []float64{3, 1, 0, 1, 2, bad, 0, 1, 4, 2, 0, 1})
		coo := sparse.NewCOO(4, 3, []int{0, 1}, []int{0, 2}, []float64{3, bad})
		for _, a := range []mat.Matrix{dense, onlyAt{dense}, mat.DenseCopyOf(dense.T()).T(), coo, coo.ToCSR(), coo.ToCSC()} {
			for _, err := range []error{failure(dsm.AsMatrix(t.Context(), a)), failure(dsm.AsSpace(t.Context(), a))} {
				if cell, ok := errors.AsType[*dsm.CellError](err); !ok || cell.Row != 1 || cell.Col != 2 {
					t.Errorf("%T with %v: %v", a, bad, err)
				}
			}
		}
	}
}

func TestBadMatrixNamesTheCause(t *testing.T) {
	ctx, one := t.Context(), []float64{1}
	wantFailures(t, map[string]error{
		"is nil":                   failure(dsm.AsMatrix(ctx, nil)),
		"matrix is nil":            failure(dsm.AsSpace(ctx, (*mat.Dense)(nil))),
		"column 5 is outside":      failure(dsm.AsMatrix(ctx, sparse.NewCSR(1, 1, []int{0, 1}, []int{5}, one))),
		"offsets must rise":        failure(dsm.AsMatrix(ctx, sparse.NewCSR(1, 1, []int{0, 9}, []int{0}, one))),
		"row 3, column 0 is outsi": failure(dsm.AsMatrix(ctx, sparse.NewCOO(1, 1, []int{3}, []int{0}, one))),
		"scale 1e+160":             failure(dsm.AsSpace(ctx, mat.NewDense(1, 1, []float64{1e160}))),
		"scale 1e-170":             failure(dsm.AsSpace(ctx, sparseOf(mat.NewDense(1, 1, []float64{1e-170})))),
	})
}

func TestConversionsKeepLabels(t *testing.T) {
	m := table("a b", "x y z", 1, 0, 2, 0, 0, 3)
	space := valid(dsm.AsSpace(t.Context(), m))
	wantTable(t, sparseOf(space), m)
	wantTable(t, sparseOf(space.T()), sparseOf(m.T()))
	wantLabels(t, valid(dsm.AsSpace(t.Context(), space.T())), sparseOf(m.T()))
}

func BenchmarkConvert(b *testing.B) {
	m := randomCells(rand.New(rand.NewPCG(4, 4)), 2000, 2000, 2_000_000)
	for _, a := range []mat.Matrix{m.ToCSR(), m.ToCSR().ToCOO(), mat.DenseCopyOf(m.ToCSR()), valid(dsm.AsSpace(b.Context(), m))} {
		b.Run(fmt.Sprintf("%T", a), func(b *testing.B) {
			for b.Loop() {
				sparseOf(a)
			}
		})
	}
}
