package similarity

import (
	"context"
	"math"
	"math/bits"

	"gonum.org/v1/gonum/floats"

	"github.com/semspace/semspace/internal/kernel"
	"github.com/semspace/semspace/internal/linalg"
	"github.com/semspace/semspace/internal/mem"
)

// codes hold dense rows at a byte a value, for measures that follow from inner products.
//
// Rows u and queries q are first moved by the rows' mean c, which shortens them,
// and scaled into the range of float32. Up to that scale every key is then
//
//	(q − c)·(u − c) + a bias of the row + a bias of the query.
//
// Rounding a vector to codes leaves a residual, and by the Cauchy–Schwarz
// inequality the product of two rounded vectors is off by at most the length of
// each times the residual of the other.
type codes struct {
	depth  int
	bytes  []uint8
	panels []kernel.Panel

	centre []float64
	scale  float64
	toKey  float64 // converts a product of scaled vectors
	// euclidean tells that the key is −|q − u|², which moving both does not change.
	euclidean bool
}

// rounding bounds the relative error of the few float32 operations in a screen.
const rounding = 2e-6

func (x *Index) encode(ctx context.Context) (*codes, error) {
	c := x.newCodes()
	panelBytes := c.depth * kernel.PanelRows
	c.panels = make([]kernel.Panel, (x.rows+kernel.PanelRows-1)/kernel.PanelRows)
	c.bytes = mem.Make[uint8](len(c.panels) * panelBytes)
	return c, x.eachSpan(ctx, x.rows, linalg.RoundUp(x.grain(), kernel.PanelRows), func(w *worker, lo, hi int) error {
		w.coded.codes = sized(w.coded.codes, c.depth)
		return w.eachRow(ctx, lo, hi, func(row int, v *vector) {
			u := x.forSum(v.values, v)
			floats.Sub(u, c.centre)
			r := c.round(w.coded.codes, u, kernel.RowLimit)
			bias := kernel.Fold(kernel.Product, u, c.centre) * c.scale * c.scale
			if c.euclidean {
				bias = -r.squaredLength / 2
			}
			panel, i := &c.panels[row/kernel.PanelRows], row%kernel.PanelRows
			panel[kernel.RowScale][i], panel[kernel.RowBias][i] = r.step, float32(bias+rounding*math.Abs(bias))
			panel[kernel.RowLength][i], panel[kernel.RowError][i] = r.length, r.residual
			kernel.PackRow(c.bytes[row/kernel.PanelRows*panelBytes:], i, w.coded.codes)
		})
	})
}

// newCodes chooses the centre and the scale. Any would be correct, so a sample of rows will do.
func (x *Index) newCodes() *codes {
	c := &codes{depth: linalg.RoundUp(x.cols, 4), centre: make([]float64, x.cols), scale: 1, toKey: 1}
	if x.shape == asGiven {
		var largest float64
		for _, g := range x.gauges {
			largest = max(largest, g.size)
		}
		if c.euclidean = x.form == gapForm; c.euclidean {
			largest = math.Sqrt(largest)
		}
		c.scale = linalg.UnitScale(largest)
	}
	if c.toKey /= c.scale * c.scale; x.form == gapForm {
		c.toKey *= 2
	}
	if x.form != dotForm { // there a query need not be anywhere near the rows
		var v vector
		samples := min(x.rows, 1024)
		for i := range samples {
			x.shaped(&v, x.rows/samples*i)
			floats.AddScaled(c.centre, x.unit(v.size)/float64(samples), v.values)
		}
	}
	return c
}

// rounded describes the codes of a scaled vector.
type rounded struct {
	step             float32 // the value of a code of 1
	length, residual float32 // upper bounds; length holds for the vector and its codes alike
	squaredLength    float64
}

// round writes the codes of u, from −limit to limit.
func (c *codes) round(dst []int8, u []float64, limit int) rounded {
	const (
		nearest = 0x1.8p52 // adding this leaves the nearest integer in the lowest bits
		tiny    = 1e-18    // its square is still a normal float32
	)
	var peak uint64
	for _, v := range u {
		peak = max(peak, math.Float64bits(v)<<1)
	}
	step := float32(max(math.Float64frombits(peak>>1)*c.scale/float64(limit), tiny))
	inverse, lost := c.scale/float64(step), 0.0
	clear(dst[len(u):])
	dst = dst[:len(u)]
	for i, v := range u {
		exact := float64(v * inverse)
		code := exact + nearest
		dst[i] = int8(math.Float64bits(code))
		miss := exact - (code - nearest)
		lost += miss * miss
	}
	squared := kernel.Fold(kernel.Product, u, u) * c.scale * c.scale
	length := math.Sqrt(squared)
	residual := math.Sqrt(lost)*float64(step)*(1+rounding) + rounding*length + tiny
	return rounded{step, float32(length + residual), float32(residual), squared}
}

// codedQueries are a worker's probes as the screen takes them.
type codedQueries struct {
	codes  []int8
	terms  []kernel.Query
	biases []queryBias
	moved  []float64
	bounds kernel.Bounds
}

// A queryBias is what a query adds to each of its keys, give or take slack.
type queryBias struct{ value, slack float64 }

func (c *codes) load(w *worker, probes []probe) {
	q := &w.coded
	q.codes, q.moved = sized(q.codes, len(probes)*c.depth), sized(q.moved, w.cols)
	q.terms, q.biases = sized(q.terms, len(probes)), sized(q.biases, len(probes))
	for i := range probes {
		u, own := w.forSum(q.moved, &probes[i].vector), q.codes[i*c.depth:][:c.depth]
		bias := queryBias{value: kernel.Fold(kernel.Product, u, c.centre) * c.toKey}
		floats.Sub(u, c.centre)
		if kernel.Fold(kernel.Product, u, u)*c.scale*c.scale > 1e30 { // past float32: every row passes
			q.terms[i], q.biases[i] = kernel.Query{kernel.QueryError: float32(math.Inf(1))}, queryBias{}
			continue
		}
		r := c.round(own, u, kernel.QueryLimit())
		switch {
		case c.euclidean:
			bias.value = -r.squaredLength / 2 * c.toKey
			bias.slack = -tolerance * bias.value
		case w.form == gapForm:
			bias = queryBias{bias.value - 2, tolerance}
		case w.form == cosineForm:
			bias.slack = tolerance
		}
		q.biases[i] = bias
		q.terms[i] = kernel.Query{
			kernel.QueryOffset: kernel.Offset(own), kernel.QueryScale: r.step,
			kernel.QueryLength: r.length, kernel.QueryError: r.residual,
		}
	}
	for i := range probes {
		q.terms[i][kernel.QueryFloor] = c.floor(&probes[i], q.biases[i])
	}
}

// floor returns the floor of p in the units of the screen, rounded down.
func (c *codes) floor(p *probe, bias queryBias) float32 {
	floor := min(max((p.floor-bias.value-bias.slack)/c.toKey, -1e38), 1e38)
	return float32(floor - rounding*math.Abs(floor) - 1e-37)
}

// scan keeps one panel in the first-level cache while all the probes pass over it.
func (c *codes) scan(ctx context.Context, w *worker, probes []probe, lo, hi int) error {
	c.load(w, probes)
	q := &w.coded
	for top := lo; top < hi; top += kernel.PanelRows {
		if top%(64*kernel.PanelRows) == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		bytes, panel := c.bytes[top*c.depth:][:kernel.PanelRows*c.depth], &c.panels[top/kernel.PanelRows]
		present := uint64(1)<<min(hi-top, kernel.PanelRows) - 1
		for first := 0; first < len(probes); first += kernel.ScreenQueries {
			terms := q.terms[first:min(first+kernel.ScreenQueries, len(probes))]
			kernel.Screen(&q.bounds, bytes, panel, q.codes[first*c.depth:], terms)
			for i := range terms {
				if passed := q.bounds.Passed[i] & present; passed != 0 {
					c.offer(w, &probes[first+i], first+i, top, passed, &q.bounds.High[i])
				}
			}
		}
	}
	return nil
}

// offer hands p, which is query number i, the rows that passed in the panel that starts at row top.
func (c *codes) offer(w *worker, p *probe, i, top int, passed uint64, highs *[kernel.PanelRows]float32) {
	panel, terms, bias := &c.panels[top/kernel.PanelRows], &w.coded.terms[i], w.coded.biases[i]
	floor := p.floor
	for ; passed != 0; passed &= passed - 1 {
		r := bits.TrailingZeros64(passed) % kernel.PanelRows
		doubt := float64(panel[kernel.RowLength][r]*terms[kernel.QueryError]+panel[kernel.RowError][r]*terms[kernel.QueryLength]) +
			rounding*math.Abs(float64(panel[kernel.RowBias][r]))
		high := float64(highs[r])*c.toKey + bias.value + bias.slack
		w.offer(p, top+r, high-2*(doubt*c.toKey+bias.slack), high)
	}
	if p.floor != floor {
		terms[kernel.QueryFloor] = c.floor(p, bias)
	}
}
