package format

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/mem"
	"github.com/semspace/semspace/internal/npz"
)

const zipMagic = "PK\x03\x04"

// storedAs reports whether the stream is a regular file that starts with magic,
// and so is not compressed.
func (s *source) storedAs(magic string) bool {
	if s.file == nil {
		return false
	}
	start := make([]byte, len(magic))
	_, err := s.file.ReadAt(start, 0)
	return err == nil && string(start) == magic
}

func readNPY(ctx context.Context, s *source) (dsm.Vectors, error) {
	var r io.Reader = s.Reader
	size := int64(-1)
	if s.storedAs(npz.Magic) {
		r, size = s.file, s.size
	}
	array, err := npz.Open(r, size)
	if err != nil {
		return nil, err
	}
	v, err := readDenseArray(ctx, array)
	if err == nil && size < 0 {
		_, err = io.Copy(io.Discard, r) // a compressed stream is checked at its end
	}
	return v, err
}

func readDenseArray(ctx context.Context, array *npz.Array) (dsm.Vectors, error) {
	if len(array.Shape) != 2 {
		return nil, fmt.Errorf("the array is not two-dimensional: its shape is %v", array.Shape)
	}
	rows, cols := array.Shape[0], array.Shape[1]
	if array.Kind == 'f' && array.Width <= 4 {
		values, err := npz.Read[float32](ctx, array)
		if err != nil {
			return nil, err
		}
		return newSpace(rows, cols, values)
	}
	values, err := npz.Read[float64](ctx, array)
	if err != nil {
		return nil, err
	}
	return fromDense(ctx, rows, cols, values)
}

func readNPZ(ctx context.Context, s *source) (dsm.Vectors, error) {
	file := s.file
	if !s.storedAs(zipMagic) {
		data, err := s.readAll()
		if err != nil {
			return nil, err
		}
		file = io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
	}
	if v, err := dsm.ReadVectors(ctx, file, file.Size()); !errors.Is(err, dsm.ErrForeignFile) {
		return v, err
	}
	archive, err := npz.OpenArchive(file, file.Size())
	if err != nil {
		return nil, err
	}
	if archive.Has("format") && archive.Has("data") {
		return readSciPy(ctx, archive)
	}
	name, names := "vectors", archive.Names()
	switch {
	case len(names) == 1:
		name = names[0]
	case archive.HasFile("xl/workbook.xml") || archive.HasFile("content.xml"):
		return nil, errors.New("this is a spreadsheet's own file; save the sheet as CSV")
	case !archive.Has(name):
		return nil, fmt.Errorf("expected a sparse matrix, a single array or one named %q, found %q", name, names)
	}
	array, err := archive.Open(name)
	if err != nil {
		return nil, err
	}
	return readDenseArray(ctx, array)
}

func writeNPZ(ctx context.Context, w io.Writer, out *output) error {
	return dsm.WriteVectors(ctx, w, out.Vectors)
}

func writeNPY(ctx context.Context, w io.Writer, out *output) error {
	if out.space != nil {
		return npz.Numbers(out.space.Raw(), out.rows, out.cols).Write(ctx, w)
	}
	values := mem.Make[float64](out.rows * out.cols)
	out.matrix.DoNonZero(func(i, j int, v float64) { values[i*out.cols+j] = v })
	return npz.Numbers(values, out.rows, out.cols).Write(ctx, w)
}
