package dsm

import (
	"fmt"

	"gonum.org/v1/gonum/mat"
)

// A Space is an immutable dense set of row vectors with optional labels, stored
// row by row as finite float32 values.
type Space struct {
	rows, cols int
	data       []float32
	labelling
}

var _ Vectors = (*Space)(nil)

// NewSpace returns the rows × cols space whose row i is data[i*cols:(i+1)*cols].
// The space takes data over, so the caller must not change it.
func NewSpace(rows, cols int, data []float32) (*Space, error) {
	if err := checkShape(rows, cols); err != nil {
		return nil, err
	}
	if int64(len(data)) != int64(rows)*int64(cols) {
		return nil, fmt.Errorf("dsm: %d values do not fill a %d × %d space", len(data), rows, cols)
	}
	if k := firstNotFinite(data); k >= 0 {
		return nil, labelling{}.notFinite(k/cols, k%cols, float64(data[k]))
	}
	return &Space{rows: rows, cols: cols, data: data}, nil
}

// WithLabels returns a space that shares the vectors of s and has the given
// labels. Either vocabulary may be nil.
func (s *Space) WithLabels(rows, cols *Vocab) (*Space, error) {
	labelled := *s
	labelled.labelling = labelling{rows, cols}
	if err := labelled.fits(s.Dims()); err != nil {
		return nil, err
	}
	return &labelled, nil
}

// Dims returns the number of vectors and their dimension.
func (s *Space) Dims() (rows, cols int) { return s.rows, s.cols }

// At returns element j of vector i. It panics if either is out of range.
func (s *Space) At(i, j int) float64 {
	checkIndex(j, s.cols, mat.ErrColAccess)
	return float64(s.Row(i)[j])
}

// Row returns vector i. The slice is the space's own and must not be changed.
func (s *Space) Row(i int) []float32 {
	checkIndex(i, s.rows, mat.ErrRowAccess)
	return s.data[i*s.cols : (i+1)*s.cols : (i+1)*s.cols]
}

// Raw returns all vectors, one after another. The slice is the space's own and
// must not be changed.
func (s *Space) Raw() []float32 { return s.data }
