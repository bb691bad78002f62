package similarity

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/csr"
	"github.com/semspace/semspace/internal/kernel"
	"github.com/semspace/semspace/internal/parallel"
)

// An Index compares the rows of a set of vectors, with each other and with
// queries, by one measure. It is safe for concurrent use.
type Index struct {
	rule
	vectors    dsm.Vectors
	dense      *dsm.Space  // the vectors, if they are dense
	sparse     *dsm.Matrix // or if they are sparse
	rows, cols int
	gauges     []gauge

	cells csr.Matrix[float64] // of sparse, with its empty columns left out if it is very wide
	kept  []int32             // in that case, the columns that are left

	accelerator atomic.Pointer[accelerator]
	building    chan struct{} // a lock that a context can give up waiting for
	asked       atomic.Int64  // queries answered without the accelerator

	workers, lookups sync.Pool
	foreign          sync.Mutex // a user's At need not be safe for concurrent use
}

// New returns an index of v, which it shares. That costs one pass over v, to
// check and measure the rows. Vectors that are neither a [*dsm.Space] nor a
// [*dsm.Matrix] are copied to the latter.
func New(ctx context.Context, v dsm.Vectors, m Measure) (*Index, error) {
	r, err := m.rule()
	if err != nil {
		return nil, err
	}
	x := &Index{rule: r, building: make(chan struct{}, 1)}
	if space, ok := v.(*dsm.Space); ok && space != nil {
		x.dense, x.vectors = space, space
	} else {
		if x.sparse, err = dsm.AsMatrix(ctx, v); err != nil {
			return nil, err
		}
		x.vectors = x.sparse
		if err := x.narrow(ctx); err != nil {
			return nil, err
		}
	}
	x.rows, x.cols = v.Dims()
	x.gauges = make([]gauge, x.rows)
	err = x.eachSpan(ctx, x.rows, x.grain(), func(w *worker, lo, hi int) error {
		for i := lo; i < hi; i++ {
			x.read(&w.row, i)
			if err := w.measure(&w.row); err != nil {
				return fmt.Errorf("similarity: row %q: %w", x.label(i), err)
			}
			x.gauges[i] = w.row.gauge
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return x, nil
}

// Vectors returns the vectors of the index.
func (x *Index) Vectors() dsm.Vectors { return x.vectors }

// Measure returns the measure of the index.
func (x *Index) Measure() Measure { return x.name }

// Score compares two queries.
func (x *Index) Score(a, b Query) (float64, error) {
	w := x.worker()
	defer w.release()
	pair := w.take(2)
	for i, q := range [...]Query{a, b} {
		if err := w.load(&pair[i], q); err != nil {
			return 0, err
		}
	}
	return w.compare(&pair[0].vector, &pair[1].vector), nil
}

// Pairs returns the score of each pair of rows.
func (x *Index) Pairs(ctx context.Context, pairs [][2]int) ([]float64, error) {
	scores := make([]float64, len(pairs))
	err := parallel.Range(ctx, len(pairs), x.grain(), func(_, lo, hi int) (err error) {
		for i := lo; i < hi && err == nil; i++ {
			scores[i], err = x.Score(Row(pairs[i][0]), Row(pairs[i][1]))
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return scores, nil
}

func (x *Index) label(row int) string { return x.vectors.RowLabels().Label(row) }

// rowCells returns the mean number of values in a row, rounded up.
func (x *Index) rowCells() int {
	if x.sparse != nil {
		return x.sparse.NNZ()/max(x.rows, 1) + 1
	}
	return max(x.cols, 1)
}

// grain returns a number of rows that makes one task.
func (x *Index) grain() int { return csr.Grain/x.rowCells() + 1 }

// read sets v to row i as it is stored.
func (x *Index) read(v *vector, i int) {
	if x.dense != nil {
		v.values = sized(v.values, x.cols)
		kernel.Scale(v.values, x.dense.Row(i), 1)
		return
	}
	columns, values := x.sparse.Row(i)
	v.columns, v.values = columns, append(v.values[:0], values...)
}

// shaped sets v to row i, ready to compare, and returns it.
func (x *Index) shaped(v *vector, i int) *vector {
	x.read(v, i)
	v.gauge = x.gauges[i]
	x.reshape(v.values, v.divisor)
	return v
}

// A worker is the scratch space of one goroutine. The index keeps them between
// calls, which is why a query hardly allocates.
type worker struct {
	*Index
	probes []probe
	row    vector
	union  union
	zero   []float64
	coded  codedQueries
	sums   sumScratch
	// matched is the last set of column labels found to equal the index's.
	matched *dsm.Vocab
}

func (x *Index) worker() *worker {
	if w, ok := x.workers.Get().(*worker); ok {
		return w
	}
	return &worker{Index: x}
}

func (w *worker) release() { w.workers.Put(w) }

// eachSpan is [parallel.Range] with a worker for each task.
func (x *Index) eachSpan(ctx context.Context, n, grain int, body func(w *worker, lo, hi int) error) error {
	return parallel.Range(ctx, n, grain, func(_, lo, hi int) error {
		w := x.worker()
		defer w.release()
		return body(w, lo, hi)
	})
}

// take returns n probes, which keep the memory of their last use.
func (w *worker) take(n int) []probe {
	if n > len(w.probes) {
		w.probes = append(w.probes, make([]probe, n-len(w.probes))...)
	}
	return w.probes[:n]
}

func (w *worker) zeros(n int) []float64 {
	w.zero = sized(w.zero, n)
	return w.zero
}

func (w *worker) measure(v *vector) error { return w.rule.measure(v, w.zeros(len(v.values))) }

// align returns the values of x and y over the same columns, and those columns
// if the index is sparse. They last until the next call.
func (w *worker) align(x, y *vector) (columns []int32, a, b []float64) {
	if w.dense != nil {
		return nil, x.values, y.values
	}
	w.union.of(x, y)
	return w.union.columns, w.union.x, w.union.y
}

// compare returns the score of two shaped vectors. Every search ends here.
func (w *worker) compare(x, y *vector) float64 {
	var a, b []float64
	if w.byIntersection() {
		a, b = w.intersect(x, y)
	} else {
		_, a, b = w.align(x, y)
	}
	return w.exact(a, b, x.size, y.size)
}
