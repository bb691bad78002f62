package randproj

import (
	"context"

	"github.com/semspace/semspace/internal/kernel"
	"github.com/semspace/semspace/internal/linalg"
	"github.com/semspace/semspace/internal/mem"
	"github.com/semspace/semspace/internal/parallel"
)

// slabElements bounds the part of the dense index vectors that exists at a time.
const slabElements = 1 << 22

// projectDense sets out, which holds zeros, to a times the index vectors.
func (g *generator) projectDense(ctx context.Context, out, a dense, label labeller) error {
	if g.sparse() {
		return g.scatterBlocks(ctx, out, a, label)
	}
	tile := kernel.For[float32]().TileCols()
	return g.eachSlab(ctx, label, a.Cols, max(1, slabElements/a.Cols/tile)*tile, func(q dense, lo, hi int) error {
		defer report(ctx, hi, g.Dims)
		return linalg.Mul(ctx, out.ColRange(lo, hi), a, q)
	})
}

// eachSlab passes use the dimensions lo to hi of the dense index vectors of all
// columns, width dimensions at a time.
func (g *generator) eachSlab(ctx context.Context, label labeller, cols, width int, use func(q dense, lo, hi int) error) error {
	width = min(width, g.Dims)
	keys, slab := mem.Make[key](cols), linalg.NewDense[float32](cols, width)
	defer mem.Release(keys)
	defer slab.Release()
	for lo := 0; lo < g.Dims; lo += width {
		q := slab.ColRange(0, min(width, g.Dims-lo))
		err := linalg.EachRowRange(ctx, q, func(top, bottom int) {
			for j := top; j < bottom; j++ {
				if lo == 0 {
					keys[j] = g.key(label(j))
				}
				g.fill(q.Row(j), keys[j], lo)
			}
		})
		if err != nil {
			return err
		}
		if err := use(q, lo, lo+q.Cols); err != nil {
			return err
		}
	}
	return nil
}

// scatterBlocks multiplies by sparse index vectors Q as outᵀ = Qᵀ·aᵀ, in which a
// few rows of a make a block and each entry of Q costs one vector operation.
func (g *generator) scatterBlocks(ctx context.Context, out, a dense, label labeller) error {
	const shardEntries = 1 << 20
	kernels, lanes := kernel.For[float32](), kernel.Lanes[float32]()
	scratch := make([]struct{ x, sum linalg.Buffer[float32] }, parallel.Workers(ctx))
	var t table
	var q kernel.Rows[float32]
	for lo, hi := 0, 0; lo < a.Cols; lo = hi {
		hi = lo + min(1+shardEntries/(g.meanEntries()+lanes), a.Cols-lo)
		if err := t.load(ctx, g, label, lo, hi); err != nil {
			return err
		}
		q = t.asRows(g.Dims, q)
		blocks := 1 + shardEntries/(len(q.Values)+g.Dims) // in a task
		err := parallel.Range(ctx, a.Rows, blocks*lanes, func(worker, first, last int) error {
			x, sum := scratch[worker].x.Dense(hi-lo, lanes), scratch[worker].sum.Dense(g.Dims, lanes)
			for top := first; top < last; top += lanes {
				bottom := min(top+lanes, last)
				transpose(x, a.RowRange(top, bottom).ColRange(lo, hi))
				if lo == 0 {
					clear(sum.Data)
				} else {
					transpose(sum, out.RowRange(top, bottom))
				}
				kernels.Scatter(sum.Data, q, x.Data)
				transpose(out.RowRange(top, bottom), sum.ColRange(0, bottom-top))
			}
			return nil
		})
		if err != nil {
			return err
		}
		report(ctx, hi, a.Cols)
	}
	return nil
}

// transpose copies srcᵀ to the top left of dst, in tiles that stay in the cache.
func transpose(dst, src dense) {
	const tile = 64
	for top := 0; top < src.Rows; top += tile {
		for left := 0; left < src.Cols; left += tile {
			for i := top; i < min(top+tile, src.Rows); i++ {
				at := left*dst.Stride + i
				for _, v := range src.Row(i)[left:min(left+tile, src.Cols)] {
					dst.Data[at] = v
					at += dst.Stride
				}
			}
		}
	}
}
