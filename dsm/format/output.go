package format

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/csr"
	"github.com/semspace/semspace/internal/decimal"
	"github.com/semspace/semspace/internal/textio"
)

const (
	// maxZeros bounds the zeros that a sparse matrix may spell out in a dense format.
	maxZeros = 1 << 30
	// spanCells is the number of cells that a worker prints at a time, to stay in its cache.
	spanCells = 1 << 14
)

// An output is a matrix on its way to a writer.
type output struct {
	WriteOptions
	Vectors    dsm.Vectors
	space      *dsm.Space  // Vectors, if it is dense
	matrix     *dsm.Matrix // Vectors, if it is not
	rows, cols int
	codec      codec
	sides      []sideFile
}

func newOutput(ctx context.Context, a mat.Matrix, o WriteOptions) (out *output, err error) {
	out = &output{WriteOptions: o}
	if space, ok := a.(*dsm.Space); ok && space != nil {
		out.Vectors, out.space = space, space
	} else {
		if out.matrix, err = dsm.AsMatrix(ctx, a); err != nil {
			return nil, err
		}
		out.Vectors = out.matrix
	}
	out.rows, out.cols = a.Dims()
	return out, nil
}

func (out *output) checkDenseSize() error {
	if out.matrix != nil && out.rows*out.cols-out.matrix.NNZ() > maxZeros {
		return fmt.Errorf("written in full, the %d × %d matrix would have %d zeros, past the limit of %d; reduce it, or choose a sparse format such as npz or mtx",
			out.rows, out.cols, out.rows*out.cols-out.matrix.NNZ(), maxZeros)
	}
	return nil
}

// checkFloat32 refuses more than rounding: a changed count, or a scale out of range.
func (out *output) checkFloat32() error {
	if out.matrix == nil {
		return nil
	}
	for i := range out.rows {
		columns, values := out.matrix.Row(i)
		peak := 0
		for k, v := range values {
			size := math.Abs(v)
			if size > math.MaxFloat32 || size > maxCount32 && size < 1<<53 && v == math.Trunc(v) && float64(float32(v)) != v {
				return dsm.NewCellError(out.matrix, i, int(columns[k]), v, fmt.Sprintf("%s stores float32, which cannot hold it", out.Format))
			}
			if size > math.Abs(values[peak]) {
				peak = k
			}
		}
		if len(values) > 0 && math.Abs(values[peak]) < minNormal32 {
			return dsm.NewCellError(out.matrix, i, int(columns[peak]), values[peak], fmt.Sprintf("%s stores float32, for which the whole row is too small", out.Format))
		}
	}
	return nil
}

// checkNotEmpty is for the formats whose shape shows only in their values.
func (out *output) checkNotEmpty() error {
	if out.rows == 0 || out.cols == 0 {
		return fmt.Errorf("%s cannot hold a %d × %d matrix", out.Format, out.rows, out.cols)
	}
	return nil
}

// appendText appends every value of row i, and a line feed.
func (out *output) appendText(b []byte, i int, separator byte) []byte {
	if out.cols == 0 {
		return append(b, '\n')
	}
	if out.space != nil {
		for _, v := range out.space.Row(i) {
			if size := math.Abs(float64(v)); minNormal32 < size && size < maxCount32 {
				b = strconv.AppendFloat(b, float64(v), 'g', -1, 32)
			} else {
				b = decimal.AppendFloat(b, float64(v)) // in full, or a reader would take it for a value that float32 spoils
			}
			b = append(b, separator)
		}
	} else {
		columns, values := out.matrix.Row(i)
		for j := range int32(out.cols) {
			if len(columns) > 0 && columns[0] == j {
				b, columns, values = append(decimal.AppendFloat(b, values[0]), separator), columns[1:], values[1:]
			} else {
				b = append(b, '0', separator)
			}
		}
	}
	b[len(b)-1] = '\n'
	return b
}

// appendFloat32s appends every value of row i in binary.
func (out *output) appendFloat32s(b []byte, i int, bigEndian bool) []byte {
	b = slices.Grow(b, 4*out.cols)
	row := b[len(b) : len(b)+4*out.cols]
	put := func(j int, v float32) {
		word := math.Float32bits(v)
		if bigEndian {
			word = bits.ReverseBytes32(word)
		}
		binary.LittleEndian.PutUint32(row[4*j:], word)
	}
	if out.space != nil {
		for j, v := range out.space.Row(i) {
			put(j, v)
		}
	} else {
		clear(row)
		columns, values := out.matrix.Row(i)
		for k, j := range columns {
			put(int(j), float32(values[k]))
		}
	}
	return b[:len(b)+len(row)]
}

func (out *output) denseSpans() []int {
	var bounds []int
	for i := 0; i < out.rows; i += 1 + spanCells/(out.cols+1) {
		bounds = append(bounds, i)
	}
	return append(bounds, out.rows)
}

func sparseSpans(m *dsm.Matrix) []int {
	offsets, _, _ := m.Raw()
	return csr.Split(offsets, spanCells)
}

// writeRows writes head and then the rows, which it prints in parallel, a span at a time.
func writeRows(ctx context.Context, w io.Writer, head []byte, bounds []int, appendRow func(b []byte, i int) []byte) error {
	if _, err := w.Write(head); err != nil {
		return err
	}
	spare := sync.Pool{New: func() any { return new([]byte) }}
	taken, written := 0, 0
	return textio.Stream(ctx, func(int) (int, error) {
		if taken++; taken >= len(bounds) {
			return 0, io.EOF
		}
		return taken - 1, nil
	}, func(_, span int) (*[]byte, error) {
		buffer := spare.Get().(*[]byte)
		b := (*buffer)[:0]
		for i := bounds[span]; i < bounds[span+1]; i++ {
			b = appendRow(b, i)
		}
		*buffer = b
		return buffer, nil
	}, func(buffer *[]byte) error {
		defer spare.Put(buffer)
		written++
		dsm.Report(ctx, dsm.Progress{Stage: "write", Done: int64(written), Total: int64(len(bounds) - 1)})
		_, err := w.Write(*buffer)
		return err
	})
}
