package svd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/csr"
	"github.com/semspace/semspace/internal/kernel"
	"github.com/semspace/semspace/internal/krylov"
	"github.com/semspace/semspace/internal/linalg"
)

// Update returns a model of the same rank for the matrix with more added to it.
// It does not need the old matrix, and does not change m.
//
// Rows and columns are matched by label: known ones are added to, and new ones
// are appended. Without labels, all rows are new and columns go by position,
// of which more may have extra ones. A trimmed model knows no rows, so all are
// new to it; it stays trimmed, and its size does not grow with them.
//
// The result is the SVD of U·Σ·Vᵀ plus the new cells, as accurate as [Randomized]
// is. What the model had already dropped stays lost, so the last dimensions drift
// from those of a refit; fit a higher rank than you use to keep that small. Signs
// may change and dimensions mix: see [Align]. To place rows in the space without
// changing it, use [Model.Project].
func (m *Model) Update(ctx context.Context, more mat.Matrix) (*Model, error) {
	return m.update(ctx, more, m.view.Rank)
}

// update may also raise the rank, as far as the shape allows.
func (m *Model) update(ctx context.Context, more mat.Matrix, rank int) (*Model, error) {
	if err := m.checkFitted(); err != nil {
		return nil, err
	}
	if m.centring != nil {
		return nil, fmt.Errorf("svd: updating a PCA: %w", errors.ErrUnsupported)
	}
	b, err := dsm.AsMatrix(ctx, more)
	if err != nil {
		return nil, err
	}
	u, err := m.plan(ctx, b)
	if err != nil {
		return nil, err
	}
	src, err := u.source(ctx)
	if err != nil {
		return nil, err
	}
	defer src.release()
	_, side := src.double.Dims()
	rank = min(rank, side, u.rows.size)
	r := request{Problem: krylov.Problem{Rank: rank, Approximate: true, MaxRestarts: defaultRestarts}}
	result, err := r.solve(ctx, src)
	if err != nil {
		return nil, fmt.Errorf("svd: %w", err)
	}
	if err := u.setNorm(ctx, src); err != nil {
		return nil, err
	}
	f, err := src.factors(result)
	if err != nil {
		return nil, err
	}
	if f.u, err = u.leftVectors(ctx, f.u); err != nil {
		return nil, err
	}
	if err := f.fixSigns(ctx); err != nil {
		return nil, err
	}
	report(ctx, 1, 1)
	updated := &Model{factors: *f, view: m.view}
	if updated.view.Rank = rank; m.trimmed {
		return updated.trim(), nil
	}
	return updated, nil
}

// An update is the small matrix that stands for the old model and the new cells:
//
//	[ T  ]            [ 0 ]   up to k rows for all rows that get no new cells
//	[ Uₜ ] · Σ·Vᵀ  +  [ B ]   the rows that do: first known ones, then new ones
//	[ 0  ]
//
// Since TᵀT = I − UₜᵀUₜ, it has the singular values and right vectors of the whole.
// T has full row rank, so that orthonormal left vectors stay so in the whole.
type update struct {
	old        *Model
	rows, cols axis                // of the result
	cells      csr.Matrix[float64] // [0; B], in the stored columns of the result
	targets    []int               // where each row of B lies in the result

	left, right dense // [T; Uₜ]·Σ, which source scales, and V in the stored columns of the result
	inverse     dense // T·inverse = I; it has a column for each row of T
}

func (m *Model) plan(ctx context.Context, b *dsm.Matrix) (*update, error) {
	u, k, cells := &update{old: m}, m.view.Rank, cellsOf(b)
	rowLabels := b.RowLabels()
	if m.rows.labels == nil {
		rowLabels = nil
	} else if rowLabels == nil {
		return nil, errors.New("svd: the model's rows have labels, so the new rows need them too")
	}
	var targets, columns []int
	var errRows, errCols error
	u.rows, targets, errRows = m.rows.extend(cells.Rows, rowLabels, m.rows.size)
	u.cols, columns, errCols = m.cols.extend(cells.Cols, b.ColLabels(), 0)
	if err := cmp.Or(errRows, errCols); err != nil {
		return nil, fmt.Errorf("svd: %w", err)
	}
	order := make([]int, cells.Rows)
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(targets[i], targets[j]) })
	var touched []int
	for _, i := range order {
		if u.targets = append(u.targets, targets[i]); targets[i] < m.rows.size {
			touched = append(touched, m.rows.storedAt(targets[i]))
		}
	}
	err := u.compress(ctx, touched)
	if err != nil {
		return nil, err
	}
	u.cells = pickRows(cells, append(slices.Repeat([]int{-1}, u.inverse.Cols), order...))
	u.renumberColumns(columns)
	u.right, err = m.rightVectors(ctx, u.cols.stretched(m.cols), 0, k)
	return u, err
}

// renumberColumns moves the cells to their columns of the result, of which only
// those in use are stored. The products do not need them sorted.
func (u *update) renumberColumns(positions []int) {
	for k, j := range u.cells.Columns {
		u.cells.Columns[k] = int32(positions[j])
	}
	if used := u.old.cols.used; used != nil {
		u.cols.used = slices.Compact(slices.Sorted(slices.Values(slices.Concat(used, u.cells.Columns))))
		for k, j := range u.cells.Columns {
			u.cells.Columns[k] = int32(u.cols.storedAt(int(j)))
		}
	}
	u.cells.Cols = u.cols.stored()
}

// compress finds T, given the stored rows of U that get new cells.
func (u *update) compress(ctx context.Context, touched []int) error {
	const noise = 1e-10 // in an eigenvalue of UₜᵀUₜ
	k := u.old.view.Rank
	rows, covered, vectors := dense{}, make([]float64, k), linalg.Identity(k)
	if len(touched) > 0 {
		var err error
		if rows, err = pick(ctx, u.old.u.ColRange(0, k), touched); err != nil {
			return err
		}
		overlap, err := linalg.Symmetric(ctx, rows, rows)
		if err != nil {
			return err
		}
		if covered, vectors, err = linalg.Eigenpairs(ctx, overlap, k); err != nil {
			return err
		}
	}
	var lengths []float64 // of the directions that reach other rows, which come last
	for _, share := range covered {
		if share < 1-noise {
			lengths = append(lengths, math.Sqrt(1-share))
		}
	}
	top := len(lengths)
	vectors = vectors.ColRange(k-top, k)
	u.left, u.inverse = linalg.NewDense[float64](top+len(touched), k), linalg.Convert[float64](vectors)
	u.inverse.ScaleCols(linalg.Powers(lengths, -1))
	vectors.ScaleCols(lengths)
	linalg.Copy(u.left, vectors.T())
	linalg.Copy(u.left.RowRange(top, u.left.Rows), rows)
	u.left.ScaleCols(u.old.values)
	return nil
}

func (u *update) source(ctx context.Context) (*source, error) {
	src := &source{rows: u.rows, cols: u.cols}
	parts := slices.Concat(u.old.Values(), u.cells.Values) // good enough to choose a scale
	if err := orientSparse(ctx, src, u.cells, false, linalg.Wrap(1, len(parts), parts)); err != nil {
		return nil, err
	}
	linalg.Scale(u.left, u.left, src.scale)
	src.addLowRank(u.left, u.right)
	src.cancelled = u.old.values[0] * src.scale // new cells may undo old ones
	return src, nil
}

// setNorm adds what the old model had dropped, and the product of the old and the
// new cells, which is known only as far as the model kept the old ones.
func (u *update) setNorm(ctx context.Context, src *source) error {
	old, k := u.old, u.old.view.Rank
	if old.shares == nil {
		src.norm = -1
		return nil
	}
	square := src.norm * src.norm
	if old.shares[0] > 0 {
		largest := old.values[0] * src.scale
		square += largest * largest / old.shares[0] * max(0, 1-floats.SumCompensated(old.shares[:k]))
	}
	kernels := kernel.For[float64]()
	for i := u.inverse.Cols; i < u.left.Rows; i++ {
		columns, values := u.cells.Row(i)
		for n, j := range columns {
			if int(j) < u.right.Rows {
				square += 2 * (values[n] * src.scale) * kernels.Dot(u.left.Row(i), u.right.Row(int(j)))
			}
		}
	}
	src.norm = math.Sqrt(max(0, square))
	return ctx.Err()
}

// leftVectors turns the left vectors of the small matrix into those of the whole.
func (u *update) leftVectors(ctx context.Context, small dense) (dense, error) {
	old, k := u.old, u.old.view.Rank
	if old.trimmed {
		return small, nil
	}
	defer small.Release()
	all, top := linalg.NewDense[float64](u.rows.size, small.Cols), u.inverse.Cols
	if top > 0 {
		rotation, err := linalg.Product(ctx, u.inverse, small.RowRange(0, top))
		if err != nil {
			return dense{}, err
		}
		if err := linalg.Mul(ctx, all.RowRange(0, old.rows.size), old.rows.expand(old.u.ColRange(0, k)), rotation); err != nil {
			return dense{}, err
		}
	}
	for i, target := range u.targets {
		copy(all.Row(target), small.Row(top+i))
	}
	return all, nil
}
