package format

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/npz"
	"github.com/semspace/semspace/internal/parallel"
)

// scipyMatrix holds the arrays that scipy.sparse.save_npz writes. Each layout has some of them.
type scipyMatrix struct {
	shape, indptr, offsets    []int
	indices, row, col, coords []int32
	data                      []float64
	dataShape                 []int
}

func readSciPy(ctx context.Context, archive *npz.Archive) (dsm.Vectors, error) {
	array, err := archive.Open("format")
	if err != nil {
		return nil, err
	}
	layout, err := array.Text(ctx)
	if err != nil {
		return nil, err
	}
	m, err := loadSciPy(ctx, archive)
	if err != nil {
		return nil, err
	}
	if len(m.shape) != 2 {
		return nil, fmt.Errorf("the array is not two-dimensional: its shape is %v", m.shape)
	}
	rows, cols := m.shape[0], m.shape[1]
	if err := checkShape(rows, cols, len(m.data)+len(m.indptr)); err != nil {
		return nil, err
	}
	switch fmt.Sprint(layout) {
	case "[csr]":
		return dsm.NewMatrix(rows, cols, m.indptr, m.indices, m.data)
	case "[csc]":
		return fromColumns(ctx, rows, cols, m.indptr, m.indices, m.data)
	case "[coo]":
		if m.coords != nil {
			m.row, m.col = m.coords[:len(m.coords)/2], m.coords[len(m.coords)/2:]
		}
		return dsm.FromTriplets(rows, cols, m.row, m.col, m.data)
	case "[bsr]":
		return m.fromBlocks(ctx, rows, cols)
	case "[dia]":
		return m.fromDiagonals(ctx, rows, cols)
	}
	return nil, fmt.Errorf("unknown sparse layout %q", layout)
}

// loadSciPy reads the arrays side by side, since inflating them is most of the work.
func loadSciPy(ctx context.Context, archive *npz.Archive) (*scipyMatrix, error) {
	m := new(scipyMatrix)
	loads := []func() error{
		func() (err error) {
			m.dataShape, err = loadArray(ctx, archive, "data", &m.data)
			return err
		},
	}
	for _, name := range archive.Names() {
		if into, ok := map[string]*[]int{"shape": &m.shape, "indptr": &m.indptr, "offsets": &m.offsets}[name]; ok {
			loads = append(loads, func() error { _, err := loadArray(ctx, archive, name, into); return err })
		}
		if into, ok := map[string]*[]int32{"indices": &m.indices, "row": &m.row, "col": &m.col, "coords": &m.coords}[name]; ok {
			loads = append(loads, func() error { _, err := loadArray(ctx, archive, name, into); return err })
		}
	}
	return m, parallel.For(ctx, len(loads), func(_, k int) error { return loads[k]() })
}

func loadArray[T npz.Number](ctx context.Context, archive *npz.Archive, name string, into *[]T) (shape []int, err error) {
	array, err := archive.Open(name)
	if err != nil {
		return nil, err
	}
	*into, err = npz.Read[T](ctx, array)
	return array.Shape, err
}

// fromBlocks expands compressed rows whose entries are dense blocks.
func (m *scipyMatrix) fromBlocks(ctx context.Context, rows, cols int) (dsm.Vectors, error) {
	damaged := errors.New("the blocks do not fit the shape of the matrix")
	if len(m.dataShape) != 3 || len(m.indptr) == 0 {
		return nil, damaged
	}
	blocks, height, width, bands := m.dataShape[0], m.dataShape[1], m.dataShape[2], len(m.indptr)-1
	if height < 1 || width < 1 || rows%height != 0 || bands != rows/height || blocks != len(m.indices) ||
		m.indptr[0] != 0 || m.indptr[bands] != blocks || !slices.IsSorted(m.indptr) {
		return nil, damaged
	}
	var all cells
	for band := range bands {
		for block := m.indptr[band]; block < m.indptr[band+1]; block++ {
			if m.indices[block] < 0 || int(m.indices[block]) >= cols/width {
				return nil, damaged
			}
			for k, v := range m.data[block*height*width:][:height*width] {
				all.add(band*height+k/width, int(m.indices[block])*width+k%width, v)
			}
		}
	}
	return all.matrix(ctx, rows, cols)
}

// fromDiagonals expands diagonals, each stored by column and padded at both ends.
func (m *scipyMatrix) fromDiagonals(ctx context.Context, rows, cols int) (dsm.Vectors, error) {
	if len(m.dataShape) != 2 || m.dataShape[0] != len(m.offsets) {
		return nil, errors.New("the diagonals do not match their offsets")
	}
	var all cells
	length := m.dataShape[1]
	for d, offset := range m.offsets {
		for j, v := range m.data[d*length:][:min(length, cols)] {
			if i := j - offset; 0 <= i && i < rows {
				all.add(i, j, v)
			}
		}
	}
	return all.matrix(ctx, rows, cols)
}
