package similarity

import (
	"context"
	"math"

	"github.com/semspace/semspace/internal/kernel"
	"github.com/semspace/semspace/internal/linalg"
	"github.com/semspace/semspace/internal/mem"
)

// codes hold a dense vector for each row at a byte a value, and bound its inner
// products with queries. All vectors are scaled into the range of float32.
//
// Rounding a vector to codes leaves a residual. By the Cauchy–Schwarz inequality
// the product of two rounded vectors is off by at most the length of each times
// the residual of the other.
type codes struct {
	depth  int
	scale  float64
	bytes  []uint8
	panels []kernel.Panel
	zero   []float64
}

// rounding bounds the relative error of the few float32 operations in a screen.
const rounding = 2e-6

// longest returns about the largest length of a row in the sum S, which is an inner product.
func (x *Index) longest() float64 {
	if x.shape != asGiven {
		return 1
	}
	var size float64
	for _, g := range x.gauges {
		size = max(size, g.size)
	}
	if x.form == gapForm {
		return math.Sqrt(size)
	}
	return size
}

// encode fills c. For each row, project gives a vector of cols values and a bias
// to add to its products.
func (c *codes) encode(ctx context.Context, x *Index, cols int, project func(w *worker, row int) (u []float64, bias float64)) error {
	c.depth, c.scale = linalg.RoundUp(cols, 4), linalg.UnitScale(x.longest())
	c.zero = make([]float64, cols)
	c.panels = make([]kernel.Panel, (x.rows+kernel.PanelRows-1)/kernel.PanelRows)
	c.bytes = mem.Make[uint8](len(c.panels) * kernel.PanelRows * c.depth)
	return x.eachSpan(ctx, x.rows, linalg.RoundUp(x.grain(), kernel.PanelRows), func(w *worker, lo, hi int) error {
		w.coded.resize(1, cols)
		for row := lo; row < hi; row++ {
			u, bias := project(w, row)
			r := c.round(w.coded.codes, u, kernel.RowLimit)
			panel, i := &c.panels[row/kernel.PanelRows], row%kernel.PanelRows
			panel[kernel.RowScale][i], panel[kernel.RowBias][i] = r.step, float32((bias+rounding*math.Abs(bias))*c.scale*c.scale)
			panel[kernel.RowLength][i], panel[kernel.RowError][i] = r.length, r.residual
			kernel.PackRow(c.bytes[(row-i)*c.depth:], i, w.coded.codes)
		}
		return nil
	})
}

// rounded describes the codes of a scaled vector.
type rounded struct {
	step             float32 // the value of a code of 1
	length, residual float32 // upper bounds; length holds for the vector and its codes alike
}

// round writes the codes of u, from −limit to limit.
func (c *codes) round(dst []int8, u []float64, limit int) rounded {
	const (
		nearest = 0x1.8p52 // adding this leaves the nearest integer in the lowest bits
		tiny    = 1e-18    // its square is still a normal float32
	)
	step := float32(max(maximum(u, c.zero)*c.scale/float64(limit), tiny))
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
	length := c.length(u)
	residual := math.Sqrt(lost)*float64(step)*(1+rounding) + rounding*length + tiny
	return rounded{step, float32(length + residual), float32(residual)}
}

func (c *codes) length(u []float64) float64 { return math.Sqrt(squaredLength(u, nil)) * c.scale }

// codedQueries are a worker's probes as the screen takes them.
type codedQueries struct {
	codes  []int8
	terms  []kernel.Query
	biases []queryBias
	vector []float64 // room for one, before it is rounded
	bounds kernel.Bounds
}

func (q *codedQueries) resize(n, cols int) {
	q.codes, q.vector = sized(q.codes, n*linalg.RoundUp(cols, 4)), sized(q.vector, cols)
	q.terms, q.biases = sized(q.terms, n), sized(q.biases, n)
}

// setQuery makes u query i. If it is too long for float32 the result is false, and its bounds are infinite.
func (c *codes) setQuery(q *codedQueries, i int, u []float64) bool {
	if c.length(u) > 1e15 {
		q.terms[i] = kernel.Query{kernel.QueryError: float32(math.Inf(1))}
		return false
	}
	own := q.codes[i*c.depth:][:c.depth]
	r := c.round(own, u, kernel.QueryLimit())
	q.terms[i] = kernel.Query{
		kernel.QueryOffset: kernel.Offset(own), kernel.QueryScale: r.step,
		kernel.QueryLength: r.length, kernel.QueryError: r.residual,
	}
	return true
}

// screen sets q.bounds for the panel that starts at row top and for as many
// queries from first on as fit. It returns their number.
func (c *codes) screen(q *codedQueries, top, first int) int {
	terms := q.terms[first:min(first+kernel.ScreenQueries, len(q.terms))]
	kernel.Screen(&q.bounds, c.bytes[top*c.depth:][:kernel.PanelRows*c.depth], &c.panels[top/kernel.PanelRows], q.codes[first*c.depth:], terms)
	return len(terms)
}

// spread returns how far a true product may lie below its bound.
func (c *codes) spread(query *kernel.Query, row int) float64 {
	panel, i := &c.panels[uint(row)/kernel.PanelRows], uint(row)%kernel.PanelRows
	doubt := panel[kernel.RowLength][i]*query[kernel.QueryError] + panel[kernel.RowError][i]*query[kernel.QueryLength]
	return 2 * (float64(doubt) + rounding*math.Abs(float64(panel[kernel.RowBias][i])))
}
