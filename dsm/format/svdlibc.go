package format

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/decimal"
)

// SVDLIBC's files are plain sequences of numbers, as text or as big-endian
// int32 and float32. A sparse one has the rows, columns and entries, then for
// each column a count and that many pairs of row and value. A dense one has the
// rows and columns, then the values row by row.

// A sequence is the numbers of such a file.
type sequence struct {
	length int
	whole  func(k int) int // negative if the number is not whole
	value  func(k int) float64
}

func textSequence(numbers []float64) sequence {
	return sequence{len(numbers), func(k int) int {
		if v := numbers[k]; v >= 0 && v < 1<<53 && v == math.Trunc(v) {
			return int(v)
		}
		return -1
	}, func(k int) float64 { return numbers[k] }}
}

func binarySequence(s *source) (sequence, []byte, error) {
	data, err := s.readAll()
	if err == nil && len(data)%4 != 0 {
		err = fmt.Errorf("the file ends within a number, after %d bytes", len(data))
	}
	return sequence{
		len(data) / 4,
		func(k int) int { return int(int32(binary.BigEndian.Uint32(data[4*k:]))) },
		func(k int) float64 { return float64(math.Float32frombits(binary.BigEndian.Uint32(data[4*k:]))) },
	}, data, err
}

// shape returns the rows and columns, the first of n sizes.
func (q sequence) shape(n int) (rows, cols int, err error) {
	if q.length < n {
		return 0, 0, errors.New("the file ends within its header")
	}
	if q.whole(0) < 0 || q.whole(1) < 0 || q.whole(n-1) < 0 {
		return 0, 0, fmt.Errorf("the file does not start with %d sizes", n)
	}
	return q.whole(0), q.whole(1), checkShape(q.whole(0), q.whole(1), q.whole(0))
}

func (q sequence) denseShape() (rows, cols int, err error) {
	if rows, cols, err = q.shape(2); err == nil && q.length-2 != rows*cols {
		err = miscount(q.length-2, rows*cols, "values")
	}
	return rows, cols, err
}

func (q sequence) sparse(ctx context.Context) (dsm.Vectors, error) {
	rows, cols, err := q.shape(3)
	if err != nil {
		return nil, err
	}
	entries := q.whole(2)
	if q.length != 3+cols+2*entries {
		return nil, miscount(q.length-3, cols+2*entries, "numbers")
	}
	offsets, indices, values := make([]int, cols+1), make([]int32, entries), make([]float64, entries)
	at, n := 3, 0
	for j := range cols {
		count := q.whole(at)
		if at++; count < 0 || count > entries-n {
			return nil, fmt.Errorf("the count of column %d (from 0) does not fit the %d entries that the header promises", j, entries)
		}
		for end := n + count; n < end; at, n = at+2, n+1 {
			i := q.whole(at)
			if i < 0 || i >= rows {
				return nil, fmt.Errorf("column %d has a row that is not from 0 to %d", j, rows-1)
			}
			indices[n], values[n] = int32(i), q.value(at+1)
		}
		offsets[j+1] = n
	}
	return fromColumns(ctx, rows, cols, offsets, indices, values)
}

func readSparseText(ctx context.Context, s *source) (dsm.Vectors, error) {
	numbers, err := readNumbers(ctx, s, unclaimed)
	if err != nil {
		return nil, err
	}
	return textSequence(numbers).sparse(ctx)
}

func readSparseBinary(ctx context.Context, s *source) (dsm.Vectors, error) {
	q, _, err := binarySequence(s)
	if err != nil {
		return nil, err
	}
	return q.sparse(ctx)
}

func readDenseText(ctx context.Context, s *source) (dsm.Vectors, error) {
	numbers, err := readNumbers(ctx, s, unclaimed)
	if err != nil {
		return nil, err
	}
	rows, cols, err := textSequence(numbers).denseShape()
	if err != nil {
		return nil, err
	}
	return fromDense(ctx, rows, cols, numbers[2:])
}

func readDenseBinary(_ context.Context, s *source) (dsm.Vectors, error) {
	q, data, err := binarySequence(s)
	if err != nil {
		return nil, err
	}
	rows, cols, err := q.denseShape()
	if err != nil {
		return nil, err
	}
	values := make([]float32, rows*cols)
	for k := range values {
		values[k] = math.Float32frombits(binary.BigEndian.Uint32(data[8+4*k:]))
	}
	return newSpace(rows, cols, values)
}

func transposeOf(ctx context.Context, v dsm.Vectors) (*dsm.Matrix, error) {
	return dsm.AsMatrix(ctx, v.T())
}

func writeSparseText(ctx context.Context, w io.Writer, out *output) error {
	t, err := transposeOf(ctx, out.Vectors)
	if err != nil {
		return err
	}
	return writeRows(ctx, w, fmt.Appendf(nil, "%d %d %d\n", out.rows, out.cols, t.NNZ()), sparseSpans(t), func(b []byte, j int) []byte {
		rows, values := t.Row(j)
		b = append(decimal.AppendUint(b, len(rows)), '\n')
		for k, i := range rows {
			b = append(decimal.AppendFloat(append(decimal.AppendUint(b, int(i)), ' '), values[k]), '\n')
		}
		return b
	})
}

func appendSizes(b []byte, sizes ...int) []byte {
	for _, size := range sizes {
		b = binary.BigEndian.AppendUint32(b, uint32(size))
	}
	return b
}

func writeSparseBinary(ctx context.Context, w io.Writer, out *output) error {
	t, err := transposeOf(ctx, out.Vectors)
	if err != nil {
		return err
	}
	if t.NNZ() > math.MaxInt32 {
		return fmt.Errorf("%d entries pass the format's limit of %d", t.NNZ(), math.MaxInt32)
	}
	return writeRows(ctx, w, appendSizes(nil, out.rows, out.cols, t.NNZ()), sparseSpans(t), func(b []byte, j int) []byte {
		rows, values := t.Row(j)
		b = appendSizes(b, len(rows))
		for k, i := range rows {
			b = binary.BigEndian.AppendUint64(b, uint64(i)<<32|uint64(math.Float32bits(float32(values[k]))))
		}
		return b
	})
}

func writeDenseText(ctx context.Context, w io.Writer, out *output) error {
	return writeRows(ctx, w, fmt.Appendf(nil, "%d %d\n", out.rows, out.cols), out.denseSpans(), func(b []byte, i int) []byte {
		return out.appendText(b, i, ' ')
	})
}

func writeDenseBinary(ctx context.Context, w io.Writer, out *output) error {
	return writeRows(ctx, w, appendSizes(nil, out.rows, out.cols), out.denseSpans(), func(b []byte, i int) []byte {
		return out.appendFloat32s(b, i, true)
	})
}
