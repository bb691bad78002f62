package nmf

import (
	"context"

	"github.com/semspace/semspace/internal/kernel"
	"github.com/semspace/semspace/internal/linalg"
	"github.com/semspace/semspace/internal/parallel"
)

// gramRoom computes XᵀX for factors of one rank. Unlike [linalg.Symmetric] it keeps
// its workspace, which over a fit would otherwise add up to more than the factors.
type gramRoom struct {
	sums    linalg.Accumulator[float32]
	workers []struct{ rows, panel linalg.Buffer[float32] }
}

func (g *gramRoom) of(ctx context.Context, x dense) (dense, error) {
	const depth = 64 // rows that stay in the first-level cache
	if workers := parallel.Workers(ctx); len(g.workers) < workers {
		g.workers = make([]struct{ rows, panel linalg.Buffer[float32] }, workers)
	}
	// Padding makes every tile whole. What it holds never reaches the result.
	kernels, rank, chunks := kernel.For[float32](), x.Cols, (x.Rows+depth-1)/depth
	total := linalg.NewDense[float32](linalg.RoundUp(rank, kernel.TileRows), padded(rank))
	err := g.sums.Sum(ctx, total.Data, chunks, chunks/16, func(worker, chunk int, sum []float32) {
		part, room := x.RowRange(chunk*depth, min((chunk+1)*depth, x.Rows)), &g.workers[worker]
		rows := room.rows.Dense(part.Rows, max(total.Rows, total.Cols))
		linalg.Copy(rows.ColRange(0, rank), part)
		for j := 0; j < rank; j += kernels.TileCols() {
			panel := room.panel.Dense(part.Rows, min(kernels.TileCols(), total.Cols-j))
			linalg.Copy(panel, rows.ColRange(j, j+panel.Cols))
			for i := 0; i < min(rank, j+panel.Cols); i += kernel.TileRows {
				kernels.Tile(sum[i*total.Cols+j:], total.Cols, rows.Data[i:], 1, rows.Stride, panel.Data, panel.Rows, panel.Cols, true)
			}
		}
	})
	gram := linalg.Convert[float32](total.RowRange(0, rank).ColRange(0, rank))
	linalg.MirrorUpper(gram)
	return gram, err
}
