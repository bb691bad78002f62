package svd

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
)

// Reconstruction returns U·Σ·Vᵀ, the best approximation of A of the model's
// rank, with the labels of A and with the centring of a [PCA] undone. It computes
// cells as they are asked for, since all of them would rarely fit in memory;
// [mat.DenseCopyOf] stores a small one. It is nil for a trimmed model.
func (m *Model) Reconstruction() dsm.Vectors {
	if m.trimmed {
		return nil
	}
	v, _ := m.rightVectors(context.Background(), nil, 0, m.view.Rank) // only cancellation can fail
	return reconstruction{&m.factors, v}
}

type reconstruction struct {
	*factors
	right dense
}

func (r reconstruction) Dims() (rows, cols int) { return r.rows.size, r.cols.size }
func (r reconstruction) RowLabels() *dsm.Vocab  { return r.rows.labels }
func (r reconstruction) ColLabels() *dsm.Vocab  { return r.cols.labels }
func (r reconstruction) T() mat.Matrix          { return mat.Transpose{Matrix: r} }

func (r reconstruction) At(i, j int) (cell float64) {
	if uint(i) >= uint(r.rows.size) {
		panic(mat.ErrRowAccess)
	}
	if uint(j) >= uint(r.cols.size) {
		panic(mat.ErrColAccess)
	}
	if i, j = r.rows.storedAt(i), r.cols.storedAt(j); i < 0 || j < 0 {
		return 0
	}
	u := r.u.Row(i)
	for d, v := range r.right.Row(j) {
		cell += u[d] * r.values[d] * v
	}
	if c := r.centring; c != nil {
		return cell*c.divisor(j) + c.mean[j]
	}
	return cell
}
