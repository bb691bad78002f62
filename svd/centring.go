package svd

import (
	"context"
	"errors"
	"math"

	"github.com/semspace/semspace/internal/linalg"
)

// centring is how a PCA changed each stored column: x became (x − mean)/deviation.
type centring struct {
	mean      []float64
	deviation []float64 // nil without scaling
	origin    []float64 // where the mean would project to if it were not subtracted
}

// locate finds the origin, once V is known.
func (c *centring) locate(ctx context.Context, f *factors) error {
	scaled := linalg.NewDense[float64](len(c.mean), 1)
	for j, mean := range c.mean {
		scaled.Data[j] = mean / c.divisor(j)
	}
	origin := linalg.NewDense[float64](f.v.Cols, 1)
	c.origin = origin.Data
	return linalg.NewScaled[float64](f.v, 1).Apply(ctx, linalg.Products[float64]{Mid: scaled, Y: origin})
}

func (c *centring) divisor(j int) float64 {
	if c.deviation == nil {
		return 1
	}
	return c.deviation[j]
}

var errOneRow = errors.New("svd: a PCA needs at least two rows")

// moments gathers the mean and the deviation of one column, in two passes. It
// counts from the first value that it sees and in units of the largest, so that
// a constant column has exactly no deviation, and squares stay in range.
type moments struct {
	first, unit  float64
	sum, squares float64
	lost         float64 // from sum, by rounding
	cells        int
}

func (m *moments) addFirst(x float64) {
	if m.cells++; m.cells == 1 {
		m.first = x
	}
	term := x - m.first + m.lost
	sum := m.sum + term
	m.sum, m.lost = sum, term-(sum-m.sum)
	m.unit = max(m.unit, math.Abs(x))
}

// mean counts the cells that were not added as zeros.
func (m *moments) mean(rows int) float64 {
	return (m.first + m.sum/float64(max(1, m.cells))) * (float64(m.cells) / float64(rows))
}

func (m *moments) addSecond(centred float64) {
	if centred != 0 {
		m.squares += (centred / m.unit) * (centred / m.unit)
	}
}

// length returns the norm of the centred column.
func (m *moments) length(rows int) float64 {
	if m.unit == 0 {
		return 0
	}
	mean := m.mean(rows) / m.unit
	return m.unit * math.Sqrt(m.squares+float64(rows-m.cells)*mean*mean)
}

// measure visits the cells twice. It returns the centring, the columns' moments,
// and the norm of each column once it is centred and scaled.
func measure(ctx context.Context, rows, cols int, scale bool, row func(i int, visit func(j int, x float64))) (*centring, []moments, []float64, error) {
	c, columns, lengths := &centring{mean: make([]float64, cols)}, make([]moments, cols), make([]float64, cols)
	pass := func(visit func(j int, x float64)) error {
		for i := range rows {
			if i%256 == 0 && ctx.Err() != nil {
				return ctx.Err()
			}
			row(i, visit)
		}
		return nil
	}
	if err := pass(func(j int, x float64) { columns[j].addFirst(x) }); err != nil {
		return nil, nil, nil, err
	}
	for j := range columns {
		c.mean[j] = columns[j].mean(rows)
	}
	if err := pass(func(j int, x float64) { columns[j].addSecond(x - c.mean[j]) }); err != nil {
		return nil, nil, nil, err
	}
	for j := range columns {
		if lengths[j] = columns[j].length(rows); scale {
			deviation := lengths[j] / math.Sqrt(float64(rows-1))
			if deviation == 0 {
				deviation = 1
			}
			c.deviation, lengths[j] = append(c.deviation, deviation), lengths[j]/deviation
		}
	}
	return c, columns, lengths, nil
}
