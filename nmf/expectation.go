package nmf

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/semspace/semspace/internal/csr"
	"github.com/semspace/semspace/internal/kernel"
	"github.com/semspace/semspace/internal/linalg"
	"github.com/semspace/semspace/internal/mem"
	"github.com/semspace/semspace/internal/parallel"
)

const (
	// ahead is how many cells in advance the factors of their columns are fetched.
	ahead = 8
	// leastLift is too small to show in a loss, and keeps products clear of subnormal numbers.
	leastLift = 1e-9
)

// expectation is the solver of the divergence. Each component sums to 1, so each
// row of W sums to its row of A, a multiplicative update is a step of expectation
// maximisation, and the divergence is just Σ a·ln(a/â). Factors are padded to whole lines.
type expectation struct {
	in *input
	as method

	rank         int
	active       []float32
	total        float64
	rowSums      []float64
	columnShares []float32
	chunks       []int

	w, counts  dense
	h          *iterate
	sums       linalg.Accumulator[float32]
	mixers     []mixer // one for each worker
	loss, gain float64 // of the last step
}

// activeLanes returns a padded factor that is 1 for each component.
func activeLanes(rank int) []float32 {
	active := mem.Make[float32](padded(rank))
	fill(active[:rank], 1)
	return active
}

func padded(rank int) int { return linalg.RoundUp(rank, kernel.Lanes[float32]()) }

// prepare returns the loss of rank 1, where rows and columns are independent.
func (s *expectation) prepare(ctx context.Context, rank int) (float64, error) {
	in, width := s.in, padded(rank)
	s.rank, s.chunks = rank, csr.Split(in.cells.Offsets, 4*rowGrain)
	s.w, s.counts = linalg.NewDense[float32](in.rows, width), linalg.NewDense[float32](in.cols, width)
	s.h = newIterate(in.cols, width, 0.25)
	rows, cols := in.marginals()
	s.active, s.total, s.rowSums, s.columnShares = activeLanes(rank), floats.Sum(rows), rows, make([]float32, in.cols)
	kernel.Scale(s.columnShares, cols, 1/s.total)
	entropies := kernel.WeightedLog(rows, rows) + kernel.WeightedLog(cols, cols)
	return (in.weightedLog()-entropies)/s.total + math.Log(s.total), ctx.Err()
}

// marginals returns the sums of the scaled rows and columns.
func (in *input) marginals() (rows, cols []float64) {
	rows, cols = make([]float64, in.rows), make([]float64, in.cols)
	for i := range rows {
		columns, values := in.cells.Row(i)
		for c, j := range columns {
			cols[j] += float64(values[c])
		}
		rows[i] = sum(values)
	}
	return rows, cols
}

// weightedLog returns Σ a·ln a over the scaled cells.
func (in *input) weightedLog() float64 {
	return new(mixer).weightedLog(in.cells.Values, in.cells.Values)
}

// begin gives every row even weights. No element of H starts at zero, which a
// multiplicative update could never leave.
func (s *expectation) begin(ctx context.Context, from start) (*iterate, error) {
	const noise = 0.05 // of each component, beside singular vectors
	from.w.vectors.Release()
	s.loss = math.Inf(1)
	h := s.h.kept
	if from.random() {
		if err := from.draw(ctx, h.ColRange(0, s.rank), 1, func(j int) float32 { return s.columnShares[j] }); err != nil {
			return nil, err
		}
	} else if err := cmp.Or(from.h.addTo(ctx, h), s.normalize(ctx, h, noise)); err != nil {
		return nil, err
	}
	from.h.vectors.Release()
	err := linalg.EachRowRange(ctx, s.w, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			fill(s.w.Row(i), float32(s.rowSums[i])/float32(s.rank))
		}
	})
	return s.h, cmp.Or(err, s.h.retreat(ctx))
}

func fill(x []float32, v float32) {
	for k := range x {
		x[k] = v
	}
}

// step makes one pass over the cells. It updates each row of W while the factors of
// its columns are in the cache, and shares its cells out among the components.
func (s *expectation) step(ctx context.Context, momentum float32) (float64, error) {
	// An element that has sunk by many orders of magnitude takes as many steps to
	// return when it is needed. So both factors are lifted off zero, by a share of
	// their mass that costs little of what a step has been gaining.
	cells, h, lift := s.in.cells, s.h.trial, float32(leastLift)
	if momentum > 0 {
		lift = float32(min(max(s.gain/10, leastLift), 1e-3))
	}
	if err := s.normalize(ctx, h, lift); err != nil {
		return 0, err
	}
	if workers := parallel.Workers(ctx); len(s.mixers) < workers {
		s.mixers = make([]mixer, workers)
	}
	// With this many cells to a column, a shard's pass over the counts is a few percent of its work.
	const cellsPerColumn = 32
	losses := make([]float64, len(s.chunks)-1)
	shards := max(2, len(cells.Values)/(cellsPerColumn*cells.Cols))
	err := s.sums.Sum(ctx, s.counts.Data, len(losses), shards, func(worker, chunk int, counts []float32) {
		losses[chunk] = s.stepRows(&s.mixers[worker], s.chunks[chunk], s.chunks[chunk+1], counts, lift)
	})
	if err != nil {
		return 0, err
	}
	err = linalg.EachRowRange(ctx, h, func(lo, hi int) {
		for j := lo; j < hi; j++ {
			kernel.Rescale(h.Row(j), s.counts.Row(j), s.active, 0)
		}
	})
	if err != nil {
		return 0, err
	}
	loss := floats.Sum(losses) / s.total
	s.loss, s.gain = loss, s.loss-loss
	return loss, s.normalize(ctx, h, leastLift)
}

// stepRows returns the divergence of the rows between their two updates.
func (s *expectation) stepRows(m *mixer, lo, hi int, counts []float32, lift float32) float64 {
	cells, h := s.in.cells, s.h.trial.Data
	first, last := cells.Offsets[lo], cells.Offsets[hi]
	m.reserve(s.rank, last-first)
	lifted := 0.0
	for i := lo; i < hi; i++ {
		columns, values := cells.Row(i)
		x, ratios, total := s.w.Row(i), m.ratios[cells.Offsets[i]-first:], float32(s.rowSums[i])
		upcoming := cells.Columns[min(cells.Offsets[i]+ahead, len(cells.Columns)):]
		kernel.Ratios(m.sum, ratios, x, h, columns, values, upcoming)
		kernel.Rescale(x, m.sum, s.active, lift*total/float32(s.rank))
		lifted += float64(kernel.For[float32]().Dot(x, s.active)) - s.rowSums[i]
		kernel.Ratios(m.sum, ratios, x, h, columns, values, nil)
		kernel.Spread(counts, x, columns, ratios, upcoming)
		kernel.Rescale(x, m.sum, s.active, 0)
	}
	return lifted + m.weightedLog(cells.Values[first:last], m.ratios)
}

// normalize makes each component sum to 1, of which the share lift follows the column sums.
func (s *expectation) normalize(ctx context.Context, h dense, lift float32) error {
	sums, _, err := columnMoments(ctx, h)
	if err != nil {
		return err
	}
	factors := make([]float32, h.Cols)
	for k, total := range sums[:s.rank] {
		factors[k] = float32((1 - float64(lift)) / max(total, 0x1p-120))
	}
	return linalg.EachRowRange(ctx, h, func(lo, hi int) {
		scratch := make([]float32, h.Cols)
		for j := lo; j < hi; j++ {
			copy(scratch, factors)
			kernel.Rescale(h.Row(j), scratch, s.active, 0)
			kernel.For[float32]().Axpy(lift*s.columnShares[j], s.active, h.Row(j))
		}
	})
}

func (s *expectation) model(ctx context.Context) (*Model, error) {
	weights, _, err := columnMoments(ctx, s.w.ColRange(0, s.rank))
	if err != nil {
		return nil, err
	}
	return arrange(ctx, s.as, s.h.kept, heaviestFirst(weights), slices.Repeat([]float64{1}, s.rank), s.in.colLabels)
}

func (s *expectation) release() {
	s.w.Release()
	s.counts.Release()
	s.h.release()
}
