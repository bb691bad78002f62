package similarity

import (
	"context"
	"math"
	"math/bits"

	"gonum.org/v1/gonum/floats"

	"github.com/semspace/semspace/internal/kernel"
)

// A denseScreen rules out dense rows by their codes, for measures that follow from inner products.
//
// Rows u and queries q are first moved by the rows' mean c, which shortens them
// and so tightens the bounds. Every key is then a multiple of
//
//	(q − c)·(u − c) + a bias of the row + a bias of the query.
type denseScreen struct {
	codes
	centre []float64
	toKey  float64 // converts a bound
	// euclidean tells that the key is −|q − u|², which moving both does not change.
	euclidean bool
}

// A queryBias is what a query adds to each of its keys, give or take slack.
type queryBias struct{ value, slack float64 }

func (x *Index) denseRoute(ctx context.Context) (route, error) {
	s := &denseScreen{centre: make([]float64, x.cols), euclidean: x.form == gapForm && x.shape == asGiven}
	if x.form != dotForm { // there a query need not be anywhere near the rows
		var v vector
		samples := min(x.rows, 1024) // any centre is correct, so a rough mean will do
		for i := range samples {
			x.shaped(&v, x.rows/samples*i)
			floats.AddScaled(s.centre, x.unit(v.size)/float64(samples), v.values)
		}
	}
	err := s.encode(ctx, x, x.cols, func(w *worker, row int) ([]float64, float64) {
		u := x.forSum(w.coded.vector, x.shaped(&w.row, row))
		if floats.Sub(u, s.centre); s.euclidean {
			return u, -squaredLength(u, nil) / 2
		}
		return u, kernel.Fold(kernel.Product, u, s.centre)
	})
	if s.toKey = 1 / (s.scale * s.scale); x.form == gapForm {
		s.toKey *= 2
	}
	return route{40 * kernel.ScreenQueries, s.scan}, err
}

func (s *denseScreen) load(w *worker, probes []probe) {
	q := &w.coded
	q.resize(len(probes), w.cols)
	for i := range probes {
		u := w.forSum(q.vector, &probes[i].vector)
		along := kernel.Fold(kernel.Product, u, s.centre)
		floats.Sub(u, s.centre)
		switch codable := s.setQuery(q, i, u); {
		case !codable || w.form == dotForm:
			q.biases[i] = queryBias{}
		case s.euclidean:
			squared := squaredLength(u, nil)
			q.biases[i] = queryBias{-squared, tolerance * squared}
		case w.form == gapForm: // of two vectors of size 1
			q.biases[i] = queryBias{2*along - 2, tolerance}
		default:
			q.biases[i] = queryBias{along, tolerance}
		}
		q.terms[i][kernel.QueryFloor] = s.floor(&probes[i], q.biases[i])
	}
}

// floor returns the floor of p in the units of the bounds, rounded down.
func (s *denseScreen) floor(p *probe, bias queryBias) float32 {
	floor := (p.floor - bias.value - bias.slack) / s.toKey
	if math.Abs(floor) > 1e38 {
		return float32(math.Copysign(1e38, floor))
	}
	return float32(floor - rounding*math.Abs(floor) - 1e-37)
}

// scan keeps one panel in the first-level cache while all the probes pass over it.
func (s *denseScreen) scan(ctx context.Context, w *worker, probes []probe, lo, hi int) error {
	s.load(w, probes)
	q := &w.coded
	for top := lo; top < hi; top += kernel.PanelRows {
		if top%(64*kernel.PanelRows) == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		present := uint64(1)<<min(hi-top, kernel.PanelRows) - 1
		for first := 0; first < len(probes); first += kernel.ScreenQueries {
			for i := range s.screen(q, top, first) {
				if passed := q.bounds.Passed[i] & present; passed != 0 {
					s.offer(w, &probes[first+i], first+i, top, passed, &q.bounds.High[i])
				}
			}
		}
	}
	return nil
}

// offer hands p, which is query number i, the rows that passed in the panel that starts at row top.
func (s *denseScreen) offer(w *worker, p *probe, i, top int, passed uint64, highs *[kernel.PanelRows]float32) {
	terms, bias, floor := &w.coded.terms[i], w.coded.biases[i], p.floor
	for ; passed != 0; passed &= passed - 1 {
		r := bits.TrailingZeros64(passed) % kernel.PanelRows
		high := float64(highs[r])*s.toKey + bias.value + bias.slack
		w.offer(p, top+r, high-s.spread(terms, top+r)*s.toKey-2*bias.slack, high)
	}
	if p.floor != floor {
		terms[kernel.QueryFloor] = s.floor(p, bias)
	}
}
