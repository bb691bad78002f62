package svd

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
)

// Reconstruction returns U·Σ·Vᵀ, the best approximation of A of the model's
// rank, with the labels of A. It computes cells as they are asked for, since all
// of them would rarely fit in memory; [mat.DenseCopyOf] stores a small one. It
// is nil for a trimmed model.
func (m *Model) Reconstruction() dsm.Vectors {
	if m.trimmed {
		return nil
	}
	v, _ := m.rightVectors(context.Background(), nil, 0, m.view.Rank) // only cancellation can fail
	return reconstruction{m.rows, m.cols, m.u, v, m.values[:m.view.Rank]}
}

type reconstruction struct {
	rows, cols axis
	u, v       dense
	values     []float64
}

func (r reconstruction) Dims() (rows, cols int) { return r.rows.size, r.cols.size }
func (r reconstruction) RowLabels() *dsm.Vocab  { return r.rows.labels }
func (r reconstruction) ColLabels() *dsm.Vocab  { return r.cols.labels }
func (r reconstruction) T() mat.Matrix          { return reconstruction{r.cols, r.rows, r.v, r.u, r.values} }

func (r reconstruction) At(i, j int) (cell float64) {
	if uint(i) >= uint(r.rows.size) {
		panic(mat.ErrRowAccess)
	}
	if uint(j) >= uint(r.cols.size) {
		panic(mat.ErrColAccess)
	}
	i, rowUsed := r.rows.find(i)
	j, colUsed := r.cols.find(j)
	if rowUsed && colUsed {
		u, v := r.u.Row(i), r.v.Row(j)
		for d, value := range r.values {
			cell += u[d] * value * v[d]
		}
	}
	return cell
}
