package nmf

import (
	"context"
	"math"
	"slices"

	"github.com/semspace/semspace/internal/kernel"
	"github.com/semspace/semspace/internal/mem"
)

// A mixer is one worker's room for finding the mixtures of components that explain rows.
type mixer struct {
	x, sum []float32 // factors
	active []float32 // 1 for each component, and 0 for the padding
	ratios []float32 // of cells to their estimates

	columns []int32
	shares  []float32
	wide    [2][512]float64
}

func (m *mixer) reserve(rank, cells int) {
	if width := padded(rank); m.x == nil {
		m.x, m.sum, m.active = mem.Make[float32](width), mem.Make[float32](width), activeLanes(rank)
	}
	m.ratios = slices.Grow(m.ratios[:0], cells)[:cells]
}

// weightedLog returns Σ x·ln y.
func (m *mixer) weightedLog(x, y []float32) (total float64) {
	wideX, wideY := &m.wide[0], &m.wide[1]
	for lo := 0; lo < len(x); lo += len(wideX) {
		n := min(len(wideX), len(x)-lo)
		kernel.Scale(wideX[:], x[lo:lo+n], 1)
		kernel.Scale(wideY[:], y[lo:lo+n], 1)
		total += kernel.WeightedLog(wideX[:n], wideY[:])
	}
	return total
}

// load takes the cells of a row in the columns that are known, as shares of their
// total. It returns that total times scale.
func (m *mixer) load(columns []int32, values []float64, known []bool, scale float64) (total float64) {
	m.columns, m.shares = m.columns[:0], m.shares[:0]
	for c, j := range columns {
		if known[j] {
			total += scale * values[c]
		}
	}
	for c, j := range columns {
		if known[j] && total > 0 {
			m.columns, m.shares = append(m.columns, j), append(m.shares, float32(scale*values[c]/total))
		}
	}
	return total
}

// solve leaves in x the likeliest mixture for the loaded row, and returns its divergence,
// which is within gap of the minimum: the problem is convex, and the excess is
// less than that of the largest multiplier of an update over 1.
func (m *mixer) solve(ctx context.Context, h dense, rank int, gap float64) (float64, error) {
	// Sums over many cells are too noisy for the smallest gaps.
	limit := float32(1 + gap + rounding*math.Sqrt(float64(len(m.columns))))
	m.reserve(rank, len(m.columns))
	fill(m.x, 1/float32(rank))
	for sweep := 0; ; sweep++ {
		if err := checkSweep(ctx, sweep); err != nil {
			return 0, err
		}
		kernel.Ratios(m.sum, m.ratios, m.x, h.Data, m.columns, m.shares, nil)
		if kernel.Rescale(m.x, m.sum, m.active, 1e-12) <= limit {
			break
		}
	}
	kernel.Ratios(m.sum, m.ratios, m.x, h.Data, m.columns, m.shares, nil)
	clear(m.sum)
	return m.weightedLog(m.shares, m.ratios), nil
}
