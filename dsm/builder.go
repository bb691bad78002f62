package dsm

import "slices"

// A Builder assembles a [Matrix] from labelled cells. Rows and columns are
// numbered in the order in which their labels first appear. The zero value is
// ready to use. A Builder is not safe for concurrent use.
type Builder struct {
	rows, cols Vocab
	cells      triplets
	merged     int // the number of cells after the last merge
	err        error
}

// mergeFloor is the number of cells below which merging repeats saves too little.
const mergeFloor = 1 << 22

// Add adds v to the cell in the given row and column. Adding 0 only introduces
// the labels. A value that is not finite makes [Builder.Matrix] fail.
func (b *Builder) Add(row, col string, v float64) {
	if b.err != nil {
		return
	}
	b.cells.add(b.rows.intern(row), b.cols.intern(col), v)
	// Merging as the cells pile up keeps memory in step with the distinct ones.
	if n := len(b.cells.values); n == cap(b.cells.values) && n >= max(mergeFloor, 4*b.merged) {
		b.merge()
	}
}

func (b *Builder) merge() {
	m, err := b.cells.assemble(b.rows.Len(), b.cols.Len(), labelling{&b.rows, &b.cols})
	if b.err = err; err != nil {
		return
	}
	b.cells = triplets{b.cells.rows[:0], b.cells.cols[:0], b.cells.values[:0]}
	m.DoNonZero(func(i, j int, v float64) { b.cells.add(int32(i), int32(j), v) })
	b.merged = m.NNZ()
}

// Matrix returns the cells added so far. More may be added afterwards, without
// changing the matrix returned.
func (b *Builder) Matrix() (*Matrix, error) {
	if b.err != nil {
		return nil, b.err
	}
	snapshot := func(v *Vocab) *Vocab { return &Vocab{labels: slices.Clip(v.labels), index: slices.Clone(v.index)} }
	return b.cells.assemble(b.rows.Len(), b.cols.Len(), labelling{snapshot(&b.rows), snapshot(&b.cols)})
}
