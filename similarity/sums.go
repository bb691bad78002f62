package similarity

import (
	"context"
	"math"

	"github.com/semspace/semspace/internal/linalg"
)

// tolerance is far more than the relative rounding error of a float64 sum.
const tolerance = 1e-9

// estimate returns the key of a query and a row from their sum S, and a bound
// on its error. That is infinite where the sums have left the range of float64.
func (r *rule) estimate(sum float64, query, row gauge) (key, slack float64) {
	a, b := query.size, row.size
	key, slack = sum, tolerance
	switch r.form {
	case dotForm:
		slack = tolerance*(a*b) + 1e-290
	case gapForm:
		key, slack = 2*sum-a-b, tolerance*(a+b)+1e-290
	case jaccardForm:
		key = sum / (a + b - sum)
	case overlapForm:
		key = sum / a
	case linForm:
		key = sum / (a + b)
	}
	switch {
	case !(math.Abs(key)+slack <= math.MaxFloat64):
		return 0, math.Inf(1)
	case sum == 0 && r.form != gapForm && !query.negative && !row.negative:
		return 0, 0 // nothing in common: an exact tie, which spares scoring most rows
	}
	return key, slack
}

type sumScratch struct {
	table, rows, queries, products linalg.Buffer[float64]
	highs                          linalg.Buffer[float32]
	terms                          []term
	packed                         linalg.Packed[float64]
	spread                         []float64 // zeros, but while it holds a sparse query
}

// eachSums passes visit the sums S of the probes, each a row of the table, with
// consecutive runs of the rows from lo to hi. A sparse index uses its postings
// if they are given; a dense one must be [Index.byProduct].
func (w *worker) eachSums(ctx context.Context, post *postings, probes []probe, lo, hi int, visit func(top int, table linalg.Dense[float64])) error {
	run := max(240, 1<<18/len(probes))
	if w.dense != nil && w.cols > 0 {
		run = 240
		queries := w.sums.queries.Dense(w.cols, len(probes))
		for i := range probes {
			unit := w.unit(probes[i].size)
			for j, v := range probes[i].values {
				queries.Row(j)[i] = v * unit
			}
		}
		w.sums.packed.Repack(queries)
	}
	for top := lo; top < hi; top += run {
		if err := ctx.Err(); err != nil {
			return err
		}
		table := w.sums.table.Dense(len(probes), min(run, hi-top))
		switch {
		case w.cols == 0:
			clear(table.Data)
		case w.dense != nil:
			w.denseSums(table, top)
		default:
			for i := range probes {
				w.sparseSums(table.Row(i), post, &probes[i].vector, top)
			}
		}
		visit(top, table)
	}
	return nil
}

func (w *worker) denseSums(table linalg.Dense[float64], top int) {
	rows, products := w.sums.rows.Dense(table.Cols, w.cols), w.sums.products.Dense(table.Cols, table.Rows)
	for i := range rows.Rows {
		w.forSum(rows.Row(i), w.shaped(&w.row, top+i))
	}
	w.sums.packed.Mul(products, rows)
	for q := range table.Rows {
		sums := table.Row(q)
		for i := range sums {
			sums[i] = products.Data[i*products.Stride+q]
		}
	}
}

// sumRoute screens the rows of a sparse index by their estimated keys.
func sumRoute(post *postings) route {
	return route{1, func(ctx context.Context, w *worker, probes []probe, lo, hi int) error {
		return w.eachSums(ctx, post, probes, lo, hi, func(top int, table linalg.Dense[float64]) {
			for q := range probes {
				w.offerSums(&probes[q], top, table.Row(q), nil)
			}
		})
	}}
}

// offerSums offers p the rows from top on. If there is a spread, their true sums may be less by that much.
func (w *worker) offerSums(p *probe, top int, sums []float64, spread func(row int) float64) {
	for i := 0; i < len(sums); i++ {
		if w.form == cosineForm {
			if i += leadingAtMost(sums[i:], p.floor-tolerance); i == len(sums) {
				return
			}
		}
		key, slack := w.estimate(sums[i], p.gauge, w.gauges[top+i])
		if high := key + slack; high > p.floor {
			if spread != nil {
				key, slack = w.estimate(sums[i]-spread(top+i), p.gauge, w.gauges[top+i])
			}
			w.offer(p, top+i, key-slack, high)
		}
	}
}

// leadingAtMost counts the values before the first that is above limit.
func leadingAtMost(values []float64, limit float64) (n int) {
	// Against a positive limit the bits compare as the numbers do, and several times faster.
	bits := func(v float64) int64 { return int64(math.Float64bits(v)) }
	for most := bits(limit); most > 0 && n+8 <= len(values); n += 8 {
		v := (*[8]float64)(values[n:])
		if bits(v[0]) > most || bits(v[1]) > most || bits(v[2]) > most || bits(v[3]) > most ||
			bits(v[4]) > most || bits(v[5]) > most || bits(v[6]) > most || bits(v[7]) > most {
			break
		}
	}
	for n < len(values) && values[n] <= limit {
		n++
	}
	return n
}
