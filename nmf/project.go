package nmf

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/csr"
	"github.com/semspace/semspace/internal/kernel"
	"github.com/semspace/semspace/internal/linalg"
	"github.com/semspace/semspace/internal/parallel"
)

// A basis is the components in the form that projection needs.
type basis struct {
	h     dense  // Hᵀ, padded for the divergence
	gram  dense  // H·Hᵀ, for squares
	known []bool // the columns that some component has, for the divergence
}

func newBasis(as method, components *dsm.Space) *basis {
	h := denseOf(components)
	width := h.Rows
	if as == divergence || as == mixture {
		width = padded(h.Rows)
	}
	b := &basis{h: linalg.NewDense[float32](h.Cols, width)}
	for j := 0; j < h.Cols; j += lanes {
		kernel.Transpose(b.h.Data[j*width:], width, h.Data[j:], h.Stride, h.Rows, min(lanes, h.Cols-j))
	}
	switch as {
	case squares:
		b.gram, _ = new(gramRoom).of(dsm.WithWorkers(context.Background(), 1), b.h) // only cancellation can fail
	case divergence, mixture:
		b.known = make([]bool, h.Cols)
		for j := range b.known {
			b.known[j] = slices.ContainsFunc(b.h.Row(j), func(v float32) bool { return v > 0 })
		}
	case maskedSquares:
	}
	return b
}

// Project implements [dsm.Model]: it finds the rows of W that suit new rows best,
// with H fixed and under the loss and penalties of the fit. That is also how a fit ends.
func (m *Model) Project(ctx context.Context, rows mat.Matrix) (dsm.Vectors, error) {
	matched, err := m.match(ctx, rows)
	if err != nil {
		return nil, err
	}
	in, err := readCells(ctx, matched)
	if err != nil {
		return nil, named(err)
	}
	defer in.release()
	p, err := m.project(ctx, in)
	if err != nil {
		return nil, named(err)
	}
	return p.vectors, nil
}

func (m *Model) match(ctx context.Context, rows mat.Matrix) (*dsm.Matrix, error) {
	_, cols := m.components.Dims()
	matched, err := dsm.MatchColumns(ctx, rows, cols, m.components.ColLabels())
	return matched, named(err)
}

type projection struct {
	vectors *dsm.Space
	sums    []float64 // of the columns of W, times any one factor
	loss    float64
}

// place completes a fitted model with the vectors of its input.
func (m *Model) place(ctx context.Context, in *input) error {
	p, err := m.project(ctx, in)
	if err != nil {
		return err
	}
	m.vectors, m.fit.Loss, m.weights = p.vectors, max(0, p.loss), p.sums
	for k := range m.weights {
		m.weights[k] *= sum(m.components.Row(k))
	}
	if total := floats.Sum(m.weights); total > 0 {
		floats.Scale(1/total, m.weights)
	}
	return nil
}

func (m *Model) project(ctx context.Context, in *input) (p projection, err error) {
	w := linalg.NewDense[float32](in.rows, m.Rank())
	solve := m.solveMixtures
	if m.fit.Method == squares || m.fit.Method == maskedSquares {
		solve = m.solveSquares
	}
	if p.loss, p.sums, err = solve(ctx, in, w); err != nil {
		return p, err
	}
	if m.fit.Method != mixture {
		if err := unscale(ctx, w, in.scale); err != nil {
			return p, err
		}
	}
	p.vectors, err = toSpace(w, in.rowLabels, nil)
	return p, err
}

// unscale brings w back to the user's units.
func unscale(ctx context.Context, w dense, scale float64) error {
	norm, unit, err := linalg.Norm(ctx, w)
	if err != nil {
		return err
	}
	// The norm bounds the elements, and leaves normal numbers to the largest of them.
	if size := norm / unit / scale; norm > 0 && (size > math.MaxFloat32 || size < 0x1p-110) {
		return fmt.Errorf("vectors of scale %.3g are outside the range of float32; rescale the input", size)
	}
	return linalg.EachRowRange(ctx, w, func(lo, hi int) { linalg.Scale(w.RowRange(lo, hi), w.RowRange(lo, hi), 1/scale) })
}

func (m *Model) solveSquares(ctx context.Context, in *input, w dense) (loss float64, sums []float64, err error) {
	b := m.basis()
	job := halfStep{x: w, other: b.h, l1: make([]float64, m.Rank()), l2: m.l2, sweeps: untilSolved, measure: true}
	for k, l1 := range m.l1 {
		job.l1[k] = min(math.MaxFloat32, l1*in.scale)
	}
	if m.fit.Method == maskedSquares {
		loss, err = observed{in.cells}.improve(ctx, job)
	} else if err = in.multiply(ctx, w, b.h); err == nil {
		loss, err = (&complete{in: in, product: w}).solve(ctx, job, b.gram)
	}
	if err != nil {
		return 0, nil, err
	}
	sums, _, err = columnMoments(ctx, w)
	return loss / in.square, sums, err
}

// multiply sets dst to the input times x. A few short rows touch only the rows of x that they need.
func (in *input) multiply(ctx context.Context, dst, x dense) error {
	op, cells := in.op, in.cells
	if cells.Offsets != nil && len(cells.Columns) < cells.Cols {
		picked, columns := linalg.NewDense[float32](len(cells.Columns)+1, x.Cols), make([]int32, len(cells.Columns))
		for c, j := range cells.Columns {
			copy(picked.Row(c), x.Row(int(j)))
			columns[c] = int32(c)
		}
		cells.Cols, cells.Columns = picked.Rows, columns
		op, x = linalg.NewSparse(cells), picked
	}
	return op.Apply(ctx, linalg.Products[float32]{X: x, Mid: dst})
}

func (m *Model) solveMixtures(ctx context.Context, in *input, w dense) (loss float64, sums []float64, err error) {
	b, rank, bounds := m.basis(), m.Rank(), csr.Split(in.cells.Offsets, rowGrain/4)
	// Rows are solved as closely as the fit was.
	gap := max(1e-6, window*m.fit.Tol*m.losses[len(m.losses)-1])
	mixers := make([]mixer, parallel.Workers(ctx))
	totals := make([]float64, rank+1) // of each column of W, and of the divergence
	failures := make([]error, len(bounds)-1)
	err = new(linalg.Accumulator[float64]).Sum(ctx, totals, len(failures), len(failures), func(worker, chunk int, totals []float64) {
		mix := &mixers[worker]
		for i := bounds[chunk]; i < bounds[chunk+1]; i++ {
			columns, values := in.original.Row(i)
			total := mix.load(columns, values, b.known, in.scale)
			if total == 0 {
				continue
			}
			loss, err := mix.solve(ctx, b.h, rank, gap)
			if err != nil {
				failures[chunk] = err
				return
			}
			totals[rank] += total * loss
			for k, share := range mix.x[:rank] {
				totals[k] += total * float64(share)
			}
			if m.fit.Method == mixture {
				total = 1
			}
			kernel.Scale(w.Row(i), mix.x[:rank], total)
		}
	})
	return totals[rank] / floats.Sum(totals[:rank]), totals[:rank], cmp.Or(err, cmp.Or(failures...))
}
