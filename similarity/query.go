package similarity

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/csr"
	"github.com/semspace/semspace/internal/kernel"
)

// A Query describes a vector to compare with the rows of an index. Make one with
// [Word], [Row], [Vector] or [Rows], and combine them with [Sum] and its kin.
// Any fault in a query is reported when it is used.
type Query struct {
	kind    queryKind
	row     int
	word    string
	values  []float64
	from    dsm.Vectors
	compose func(w *worker, dst *vector) error
}

type queryKind int

const (
	ownWord queryKind = iota + 1
	ownRow
	givenVector
	foreignRow
	composition
)

// Word is the row of the index with the given label, as [dsm.FindRow] finds it.
// A word is not among its own neighbours.
func Word(label string) Query { return Query{kind: ownWord, word: label} }

// Row is row i of the index. A row is not among its own neighbours.
func Row(i int) Query { return Query{kind: ownRow, row: i} }

// Vector is a vector with a value for each column of the index. It keeps the slice.
func Vector(values []float64) Query { return Query{kind: givenVector, values: values} }

// Rows returns a query for each row of v, which has the columns of the index:
// projected documents, say, or the index's own vectors. Like a [Vector], each
// may have any row as a neighbour.
func Rows(v dsm.Vectors) []Query {
	rows, _ := v.Dims()
	queries := make([]Query, rows)
	for i := range queries {
		queries[i] = Query{kind: foreignRow, row: i, from: v}
	}
	return queries
}

// Vector returns the values of a query, one for each column.
func (x *Index) Vector(q Query) ([]float64, error) {
	w := x.worker()
	defer w.release()
	var v vector
	if err := w.evaluateFinite(&v, q); err != nil {
		return nil, err
	}
	return x.spread(&v), nil
}

// spread returns the values of v, one for each column.
func (x *Index) spread(v *vector) []float64 {
	if x.dense != nil {
		return v.values
	}
	values := make([]float64, x.cols)
	for k, j := range v.columns {
		values[j] = v.values[k]
	}
	return values
}

// load makes p the probe of q.
func (w *worker) load(p *probe, q Query) error {
	row, err := w.evaluate(&p.vector, q)
	if err != nil {
		return err
	}
	p.omit = append(p.omit[:0], row)
	if err := w.measure(&p.vector); err != nil {
		return fmt.Errorf("similarity: the query: %w", err)
	}
	return nil
}

// evaluate sets v to the values of q. It returns the row of the index that q names, or −1.
func (w *worker) evaluate(v *vector, q Query) (row int, err error) {
	switch q.kind {
	case ownWord:
		if row, err = dsm.FindRow(w.vectors, q.word); err == nil {
			w.read(v, row)
		}
		return row, err
	case ownRow:
		if err = w.checkRow(q.row); err == nil {
			w.read(v, q.row)
		}
		return q.row, err
	case givenVector:
		if err = w.checkWidth(len(q.values)); err == nil {
			v.values = append(v.values[:0], q.values...)
			w.gather(v)
		}
		return -1, err
	case foreignRow:
		return -1, w.readForeign(v, q.from, q.row)
	case composition:
		return -1, q.compose(w, v)
	}
	return -1, errors.New("similarity: the query is empty")
}

// evaluateFinite is evaluate for a vector that will not be measured.
func (w *worker) evaluateFinite(v *vector, q Query) error {
	_, err := w.evaluate(v, q)
	if err == nil && !csr.Finite(v.values) {
		return errors.New("similarity: the values of the query are not finite")
	}
	return err
}

func (x *Index) checkRow(i int) error {
	if i < 0 || i >= x.rows {
		return fmt.Errorf("similarity: row %d is outside an index of %d rows", i, x.rows)
	}
	return nil
}

func (x *Index) checkWidth(cols int) error {
	if cols != x.cols {
		return fmt.Errorf("similarity: the query has %d columns but the index has %d", cols, x.cols)
	}
	return nil
}

// gather gives v, which has a value for each column, the layout of the index.
func (x *Index) gather(v *vector) {
	if x.dense != nil {
		return
	}
	all := v.values
	v.columns, v.values = nil, all[:0]
	for j, value := range all {
		if value != 0 {
			v.columns, v.values = append(v.columns, int32(j)), append(v.values, value)
		}
	}
}

func (w *worker) readForeign(v *vector, from dsm.Vectors, i int) error {
	_, cols := from.Dims()
	if err := w.checkWidth(cols); err != nil {
		return err
	}
	if theirs, ours := from.ColLabels(), w.vectors.ColLabels(); theirs != nil && ours != nil && theirs != w.matched {
		if !theirs.Equal(ours) {
			return errors.New("similarity: the query and the index have different column labels; line them up with dsm.MatchColumns")
		}
		w.matched = theirs
	}
	switch from := from.(type) {
	case *dsm.Matrix:
		columns, values := from.Row(i)
		if w.sparse != nil {
			v.columns, v.values = columns, append(v.values[:0], values...)
			return nil
		}
		v.values = sized(v.values, cols)
		clear(v.values)
		for k, j := range columns {
			v.values[j] = values[k]
		}
	case *dsm.Space:
		v.values = sized(v.values, cols)
		kernel.Scale(v.values, from.Row(i), 1)
	default:
		w.foreign.Lock()
		defer w.foreign.Unlock()
		v.values = mat.Row(sized(v.values, cols), i, from)
	}
	w.gather(v)
	return nil
}
