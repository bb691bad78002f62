package similarity

import (
	"context"

	"github.com/semspace/semspace/internal/kernel"
)

// A commonScreen rules out sparse rows for measures that follow from inner
// products. In language a few common columns make up most of the postings that
// a query reads. It bounds their part of the sums by codes, and reads only the rest.
type commonScreen struct {
	codes
	post   *postings
	cols   int
	places []int32 // of each column among the common ones, from 1; 0 for the others
}

// commonShare makes a column common if one row in so many has it. Then its codes take no more memory than its postings.
const commonShare = 12

func (x *Index) sparseRoute(ctx context.Context, post *postings) (route, error) {
	if longest := x.longest(); !x.byProduct() || longest < 1e-100 || longest > 1e100 {
		return sumRoute(post), nil
	}
	s := &commonScreen{post: post, places: make([]int32, post.Rows)}
	var last int32 // of the common columns, which a corpus lists first
	for j := range s.places {
		if rows, _ := post.Row(j); len(rows) > x.rows/commonShare && s.cols < kernel.MaxDepth {
			s.cols++
			s.places[j], last = int32(s.cols), int32(j)
		}
	}
	if s.cols == 0 {
		return sumRoute(post), nil
	}
	err := s.encode(ctx, x, s.cols, func(w *worker, row int) ([]float64, float64) {
		columns, values := x.cells.Row(row)
		u := sized(w.row.values, 1+s.cols) // place 0 takes the other columns, which spares a branch
		clear(u)
		for k, j := range columns {
			if j > last {
				break
			}
			u[s.places[j]] = values[k]
		}
		w.row.values = u
		x.reshape(u[1:], x.gauges[row].divisor)
		return x.forSum(w.coded.vector, &vector{values: u[1:], gauge: x.gauges[row]}), 0
	})
	return route{2 * kernel.ScreenQueries, s.scan}, err
}

// load codes the probes, and reports whether that beats reading the postings of the common columns.
func (s *commonScreen) load(w *worker, probes []probe) bool {
	const bytesPerPosting = 40 // of codes, that take as long to read
	q, spared := &w.coded, 0
	q.resize(len(probes), s.cols)
	for i := range probes {
		clear(q.vector)
		w.eachCell(&probes[i].vector, func(j int, v float64) {
			if place := s.places[j]; place > 0 {
				rows, _ := s.post.Row(j)
				q.vector[place-1], spared = v, spared+len(rows)
			}
		})
		if !s.setQuery(q, i, q.vector) {
			return false
		}
	}
	return spared > len(s.bytes)/bytesPerPosting
}

func (s *commonScreen) scan(ctx context.Context, w *worker, probes []probe, lo, hi int) error {
	const run = 1024 * kernel.PanelRows
	if !s.load(w, probes) {
		return sumRoute(s.post).scan(ctx, w, probes, lo, hi)
	}
	q, toSum := &w.coded, 1/(s.scale*s.scale)
	for top := lo; top < hi; top += run {
		if err := ctx.Err(); err != nil {
			return err
		}
		highs := w.sums.highs.Dense(len(probes), min(run, hi-top))
		for r := 0; r < highs.Cols; r += kernel.PanelRows {
			for first := 0; first < len(probes); first += kernel.ScreenQueries {
				for i := range s.screen(q, top+r, first) {
					copy(highs.Row(first + i)[r:], q.bounds.High[i][:])
				}
			}
		}
		sums := w.sums.table.Dense(1, highs.Cols).Data
		for i := range probes {
			p, common := &probes[i], false
			w.eachCell(&p.vector, func(j int, _ float64) { common = common || s.places[j] > 0 })
			var spread func(row int) float64
			if common {
				kernel.Scale(sums, highs.Row(i), toSum)
				spread = func(row int) float64 { return s.spread(&q.terms[i], row) * toSum }
			} else {
				clear(sums) // which keeps the exact ties at 0
			}
			w.addColumns(sums, s.post, &p.vector, top, s.places)
			w.offerSums(p, top, sums, spread)
		}
	}
	return nil
}
