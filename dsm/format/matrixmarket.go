package format

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/kernel"
	"github.com/semspace/semspace/internal/mem"
	"github.com/semspace/semspace/internal/parallel"
	"github.com/semspace/semspace/internal/table"
)

func readMatrixMarket(ctx context.Context, s *source) (dsm.Vectors, error) {
	line, err := s.nextLine()
	if err != nil {
		return nil, err
	}
	s.dropHead(len(s.head))
	isArray, layout, err := parseBanner(line)
	if err != nil {
		return nil, fmt.Errorf("line %d: %w", s.lines, err)
	}
	n, what := 3, "the numbers of rows, columns and entries"
	if isArray {
		n, what = 2, "the numbers of rows and columns"
	}
	sizes, err := s.sizeLine(n, what)
	if err != nil {
		return nil, err
	}
	layout.rows, layout.cols = sizes[0], sizes[1]
	if layout.mirror != 0 && layout.rows != layout.cols {
		return nil, fmt.Errorf("line %d: a %d × %d matrix cannot be symmetric", s.lines, layout.rows, layout.cols)
	}
	if isArray {
		return readArray(ctx, s, layout)
	}
	layout.entries = sizes[2]
	return readCoordinates(ctx, s, layout)
}

func parseBanner(line []byte) (isArray bool, layout coordinateLayout, err error) {
	words := strings.Fields(strings.ToLower(string(line[len(banner.Find(line)):])))
	if len(words) == 3 {
		words = append(words, "general")
	}
	if !banner.Match(line) || len(words) != 4 {
		return false, layout, fmt.Errorf("expected a banner such as %q, found %s", coordinateBanner, table.Quote(line))
	}
	object, storage, field, symmetry := words[0], words[1], words[2], words[3]
	mirror, known := map[string]float64{"general": 0, "symmetric": 1, "hermitian": 1, "skew-symmetric": -1}[symmetry]
	isArray, layout = storage == "array", coordinateLayout{mirror: mirror, pattern: field == "pattern"}
	switch {
	case object != "matrix":
		err = fmt.Errorf("the file holds a %q object, not a matrix", object)
	case field == "complex":
		err = errors.New("complex values are not supported")
	case !isArray && storage != "coordinate":
		err = fmt.Errorf("the layout %q is neither coordinate nor array", storage)
	case !slices.Contains([]string{"real", "double", "integer", "unsigned-integer", "pattern"}, field), isArray && layout.pattern:
		err = fmt.Errorf("the %s layout has no values of type %q", storage, field)
	case !known:
		err = fmt.Errorf("unknown symmetry %q", symmetry)
	}
	return isArray, layout, err
}

// readArray reads values that run down the columns. With a symmetry they start
// at the diagonal, or below it if they are mirrored negated.
func readArray(ctx context.Context, s *source, layout coordinateLayout) (dsm.Vectors, error) {
	rows, cols := layout.rows, layout.cols
	if err := checkShape(rows, cols, rows); err != nil {
		return nil, err
	}
	claimed, below := rows*cols, 0
	if layout.mirror < 0 {
		below = 1
	}
	if layout.mirror != 0 {
		claimed = rows*(rows+1)/2 - below*rows
	}
	values, err := readNumbers(ctx, s, claimed)
	if err != nil {
		return nil, err
	}
	// start returns where column j would start if its values began at row 0.
	start := func(j int) int { return j * rows }
	if layout.mirror != 0 {
		start = func(j int) int { return j*rows - j*(j+1)/2 - below*(j+1) }
	}
	const band = 16 // rows, so that each column is read a few cache lines at a time
	full := mem.Make[float64](rows * cols)
	err = parallel.Range(ctx, min(rows, len(full)), band, func(_, lo, hi int) error {
		for j := range cols {
			first, at := lo, start(j)
			if layout.mirror != 0 {
				first = max(lo, j+below)
			}
			for i := first; i < hi; i++ {
				full[i*cols+j] = values[at+i]
			}
		}
		for i := lo; i < hi && layout.mirror != 0; i++ {
			kernel.Multiply(full[i*cols+i+1:], values[start(i)+i+1:start(i)+rows], layout.mirror)
		}
		return nil
	})
	mem.Release(values)
	if err != nil {
		return nil, err
	}
	return fromDense(ctx, rows, cols, full)
}

const coordinateBanner = "%%MatrixMarket matrix coordinate real general"

func writeMatrixMarket(ctx context.Context, w io.Writer, out *output) error {
	return writeCoordinates(ctx, w, out, coordinateBanner+"\n", ' ')
}
