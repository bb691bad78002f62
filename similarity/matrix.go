package similarity

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/linalg"
	"github.com/semspace/semspace/internal/mem"
)

const (
	mostScores = 1 << 30 // in one matrix: 8 GiB
	tileScores = 1 << 23 // in one tile: 64 MiB
)

// Matrix returns the score of each query, by row, with each row of the index,
// by column. Rows(x.Vectors()) gives the full matrix, and the [Rows] of other
// vectors a cross matrix. Past 2³⁰ scores it is an error: use [Index.Tiles].
//
// Scores may be summed in another order than those of [Index.Score], and so
// differ from them by rounding. A nonzero vector is at a distance of exactly 0 from itself.
func (x *Index) Matrix(ctx context.Context, queries []Query) (*mat.Dense, error) {
	switch cells := float64(len(queries)) * float64(x.rows); {
	case cells == 0:
		return nil, errors.New("similarity: a matrix needs at least one query and one row")
	case cells > mostScores:
		return nil, fmt.Errorf("similarity: %d × %d scores would take %.0f GiB; stream them in tiles", len(queries), x.rows, cells*8/(1<<30))
	}
	scores := linalg.NewDense[float64](len(queries), x.rows)
	if err := x.fill(ctx, scores, queries); err != nil {
		return nil, err
	}
	return mat.NewDense(scores.Rows, scores.Cols, scores.Data), nil
}

// Tiles streams [Index.Matrix] in bounded memory. It passes visit consecutive
// bands of whole rows, each with the number of its first query. A tile is valid
// until visit returns, and an error from visit ends the call.
func (x *Index) Tiles(ctx context.Context, queries []Query, visit func(first int, tile *mat.Dense) error) error {
	if x.rows == 0 {
		return nil
	}
	height := min(max(tileScores/x.rows, 1), len(queries))
	buffer := mem.Make[float64](height * x.rows)
	for first := 0; first < len(queries); first += height {
		band := queries[first:min(first+height, len(queries))]
		cells := buffer[:len(band)*x.rows]
		if err := x.fill(ctx, linalg.Wrap(len(band), x.rows, cells), band); err != nil {
			return err
		}
		if err := visit(first, mat.NewDense(len(band), x.rows, cells)); err != nil {
			return err
		}
		dsm.Report(ctx, dsm.Progress{Stage: "compare", Done: int64(first + len(band)), Total: int64(len(queries))})
	}
	return nil
}

// postingsFor returns the postings of a sparse index, building them if need be.
func (x *Index) postingsFor(ctx context.Context, n int) (*postings, error) {
	if x.sparse == nil {
		return nil, nil
	}
	a, err := x.accelerate(ctx, n)
	if a == nil {
		return nil, err
	}
	return a.postings, nil
}

func (x *Index) fill(ctx context.Context, scores linalg.Dense[float64], queries []Query) error {
	post, err := x.postingsFor(ctx, patience) // always, so that rounding does not depend on earlier calls
	if err != nil {
		return err
	}
	group := plainGroup
	if x.dense != nil && x.byProduct() {
		group = 264 // not a power of two, at which stride a transposition would thrash the cache
	}
	blocks := x.cut(ctx, len(queries), group)
	return x.eachSpan(ctx, blocks.tasks(), 1, func(w *worker, task, _ int) error {
		first, last, lo, hi := blocks.at(task)
		probes := w.take(last - first)
		for i := range probes {
			if err := w.load(&probes[i], queries[first+i]); err != nil {
				return err
			}
		}
		if !x.byProduct() && !x.bySparseSums() {
			return w.eachRow(ctx, lo, hi, func(row int, v *vector) {
				for i := range probes {
					scores.Row(first + i)[row] = w.compare(&probes[i].vector, v)
				}
			})
		}
		return w.eachSums(ctx, post, probes, lo, hi, func(top int, table linalg.Dense[float64]) {
			for i := range probes {
				w.toScores(scores.Row(first + i)[top:], &probes[i].vector, top, table.Row(i))
			}
		})
	})
}

// toScores converts the sums of q with the rows from top on. It scores a pair
// exactly where the estimate has lost digits by cancellation.
func (w *worker) toScores(dst []float64, q *vector, top int, sums []float64) {
	copy(dst, sums)
	for i := 0; i < len(sums); i++ {
		if w.name == Cosine { // nearly all are right as they are
			if i += leadingOblique(sums[i:]); i == len(sums) {
				return
			}
		}
		switch key, slack := w.estimate(sums[i], q.gauge, w.gauges[top+i]); {
		case !w.trusts(key, slack):
			dst[i] = w.compare(q, w.shaped(&w.row, top+i))
		case w.toScore != nil:
			dst[i] = w.toScore(key)
		default:
			dst[i] = key
		}
	}
}

// cancelled is the share of a key's range within which two vectors are so alike that it has lost three digits.
const cancelled = 1e-3

func (r *rule) trusts(key, slack float64) bool {
	switch r.form {
	case dotForm:
		return slack <= math.MaxFloat64
	case gapForm:
		return -key*(tolerance/cancelled) > slack && moderate(-key)
	}
	return math.Abs(key) < 1-cancelled && slack <= tolerance
}

// leadingOblique counts the cosines before the first that is near 1 or −1.
func leadingOblique(cosines []float64) int {
	for i, cos := range cosines {
		if cos*cos >= (1-cancelled)*(1-cancelled) {
			return i
		}
	}
	return len(cosines)
}
