package nmf

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/semspace/semspace/internal/csr"
	"github.com/semspace/semspace/internal/linalg"
)

// A halfStep is a least-squares problem for each row of x, in which the other factor is fixed.
type halfStep struct {
	x, other dense
	l1, l2   []float64 // for each component
	// sweeps is the number of rounds of coordinate descent, or untilSolved.
	sweeps int
	// measure asks for the squared error of the result.
	measure bool
}

const (
	// untilSolved ignores the contents of x, and sweeps each row until it has settled.
	untilSolved = 0
	// stepSweeps together cost a fraction of the product that they share.
	stepSweeps = 3
	// A row has settled when the squared length of a sweep is this share of its own.
	settledShare = 1e-10
	// maxSweeps is well above the 1/√settledShare that the worst-conditioned row takes.
	maxSweeps = 1 << 20
	// negligible is the squared length below which a component is not divided by.
	negligible = 1e-16
)

// A side takes half-steps for the rows or for the columns of the input.
type side interface {
	improve(ctx context.Context, job halfStep) (squaredError float64, err error)
}

// alternation is the solver of the Frobenius loss. Its loss is the squared relative error.
type alternation struct {
	in      *input
	l1, l2  float64 // in the user's units
	missing bool

	rows, cols side
	scratch    []dense
	w, h       *iterate
	scaled     struct{ l1, l2 []float64 }
	typical    float32 // the element of constant factors that have the mean of the input
}

func (s *alternation) prepare(ctx context.Context, rank int) (float64, error) {
	const ample = 1e12 // empties the factors, and is far from overflow
	in := s.in
	s.scaled.l1 = slices.Repeat([]float64{min(ample, s.l1*in.scale*math.Sqrt(in.scale))}, rank)
	s.scaled.l2 = slices.Repeat([]float64{min(ample, s.l2*in.scale)}, rank)
	s.w, s.h = newIterate(in.rows, rank, 0), newIterate(in.cols, rank, 0)
	cells := float64(in.rows) * float64(in.cols)
	if s.missing {
		transposed, err := in.cells.Transpose(ctx)
		if err != nil {
			return 0, err
		}
		s.rows, s.cols, cells = observed{in.cells}, observed{transposed}, float64(len(in.cells.Values))
	} else {
		product := linalg.NewDense[float32](max(in.rows, in.cols), rank)
		s.rows = &complete{in: in, product: product.RowRange(0, in.rows)}
		s.cols = &complete{in: in, product: product.RowRange(0, in.cols), transposed: true}
		s.scratch = []dense{product}
	}
	sums, err := in.columnSums(ctx)
	s.typical = float32(math.Sqrt(sum(sums.Data) / cells / float64(rank)))
	return 1, err
}

func (s *alternation) begin(ctx context.Context, from start) (*iterate, error) {
	// Beside singular vectors, noise only gives a direction to components that they leave empty.
	noise := s.typical
	if !from.random() {
		noise /= 1000
	}
	set := func(x *iterate, side int, parts singularParts) error {
		err := cmp.Or(from.draw(ctx, x.kept, side, func(int) float32 { return noise }), parts.addTo(ctx, x.kept))
		parts.vectors.Release()
		return cmp.Or(err, x.retreat(ctx))
	}
	if err := cmp.Or(set(s.w, 0, from.w), set(s.h, 1, from.h)); err != nil || s.l1 == 0 {
		return s.h, err
	}
	return s.h, s.warmUp(ctx)
}

// warmUp takes a few steps without penalties, and gives the two factors of each
// component the same length. Under L1 zero is a local minimum, into which a start
// that explains nothing yet would fall.
func (s *alternation) warmUp(ctx context.Context) error {
	const steps = 3
	w, h, none := s.w.trial, s.h.trial, make([]float64, s.w.trial.Cols)
	for range steps {
		_, errW := s.rows.improve(ctx, halfStep{x: w, other: h, l1: none, l2: none, sweeps: stepSweeps})
		_, errH := s.cols.improve(ctx, halfStep{x: h, other: w, l1: none, l2: none, sweeps: stepSweeps})
		if err := cmp.Or(errW, errH); err != nil {
			return err
		}
	}
	_, left, errW := columnMoments(ctx, w)
	_, right, errH := columnMoments(ctx, h)
	toW, toH := make([]float32, w.Cols), make([]float32, w.Cols)
	for k := range toW {
		toW[k] = float32(math.Pow(max(right[k], negligible)/max(left[k], negligible), 0.25))
		toH[k] = 1 / toW[k]
	}
	return cmp.Or(errW, errH, linalg.ScaleColsParallel(ctx, w, toW), linalg.ScaleColsParallel(ctx, h, toH), s.w.advance(ctx, 0), s.h.advance(ctx, 0))
}

func (s *alternation) step(ctx context.Context, momentum float32) (float64, error) {
	job := halfStep{x: s.w.trial, other: s.h.trial, l1: s.scaled.l1, l2: s.scaled.l2, sweeps: stepSweeps}
	if _, err := s.rows.improve(ctx, job); err != nil {
		return 0, err
	}
	if err := s.w.advance(ctx, momentum); err != nil {
		return 0, err
	}
	job.x, job.other, job.measure = s.h.trial, s.w.trial, true
	loss, err := s.cols.improve(ctx, job)
	if err != nil || s.l1 == 0 && s.l2 == 0 {
		return loss / s.in.square, err
	}
	for _, x := range []dense{s.w.trial, s.h.trial} {
		sums, squares, err := columnMoments(ctx, x)
		if err != nil {
			return 0, err
		}
		loss += 2*floats.Dot(job.l1, sums) + floats.Dot(job.l2, squares)
	}
	return loss / s.in.square, nil
}

// model gives the components unit length, and restates the penalties on W to match.
func (s *alternation) model(ctx context.Context) (*Model, error) {
	weights, _, err := columnMoments(ctx, s.w.kept)
	if err != nil {
		return nil, err
	}
	sums, lengths, err := columnMoments(ctx, s.h.kept)
	if err != nil {
		return nil, err
	}
	floats.Mul(weights, sums)
	for k, square := range lengths {
		lengths[k] = math.Sqrt(square)
	}
	as := squares
	if s.missing {
		as = maskedSquares
	}
	order := heaviestFirst(weights)
	m, err := arrange(ctx, as, s.h.kept, order, lengths, s.in.colLabels)
	if err != nil {
		return nil, err
	}
	for to, k := range order {
		if lengths[k] > 0 {
			m.l1[to], m.l2[to] = s.scaled.l1[k]/lengths[k]/s.in.scale, s.scaled.l2[k]/lengths[k]/lengths[k]
		}
	}
	return m, nil
}

func (s *alternation) release() {
	s.w.release()
	s.h.release()
	for _, m := range s.scratch {
		m.Release()
	}
}

// columnMoments returns the sum of each column of x, and that of its squares.
func columnMoments(ctx context.Context, x dense) (sums, squares []float64, err error) {
	rank, height := x.Cols, 1+csr.Grain/x.Cols
	both, chunks := make([]float64, 2*rank), (x.Rows+height-1)/height
	err = new(linalg.Accumulator[float64]).Sum(ctx, both, chunks, chunks, func(_, chunk int, total []float64) {
		sums, squares := total[:rank], total[rank:][:rank]
		for i := chunk * height; i < min(x.Rows, (chunk+1)*height); i++ {
			for k, v := range x.Row(i)[:rank] {
				sums[k] += float64(v)
				squares[k] += float64(v) * float64(v)
			}
		}
	})
	return both[:rank], both[rank:], err
}

func sum[T linalg.Float](values []T) (total float64) {
	for _, v := range values {
		total += float64(v)
	}
	return total
}
