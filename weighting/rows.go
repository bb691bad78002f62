package weighting

import (
	"context"
	"errors"
	"fmt"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/csr"
	"github.com/semspace/semspace/internal/mem"
	"github.com/semspace/semspace/internal/parallel"
)

// A rowFunc sets out, which starts as zeros, to the weights of the values of row i.
type rowFunc[T csr.Float] func(i int, slots []int32, values, out []T) error

// mapStored weights the nonzero cells of a sparse input.
func (in *input) mapStored(ctx context.Context, weigh rowFunc[float64]) (dsm.Vectors, error) {
	return vectors(in.matrix.MapRows(ctx, func(i int, out []float64) error {
		slots, values := in.cells.Row(i)
		return weigh(i, slots, values, out)
	}))
}

// mapSpace weights the cells of a dense input.
func (in *input) mapSpace(ctx context.Context, weigh rowFunc[float32]) (dsm.Vectors, error) {
	slots := in.everyColumn()
	return vectors(in.space.MapRows(ctx, func(i int, out []float32) error {
		return weigh(i, slots, in.space.Row(i), out)
	}))
}

// maxFilledCells bounds a matrix whose empty cells are filled in: 6 GiB.
const maxFilledCells = 1 << 29

// mapFilled weights every cell of a sparse input, the empty ones too. If that
// takes too much memory, the error names the cause and gives the advice.
func (in *input) mapFilled(ctx context.Context, cause, advice string, weigh rowFunc[float64]) (dsm.Vectors, error) {
	if cells := float64(in.rows) * float64(in.cols); cells > maxFilledCells {
		const gibPerCell = 12.0 / (1 << 30)
		return nil, fmt.Errorf("weighting: %s would fill all %d × %d cells and take %.1f GiB, past the limit of %.0f GiB; %s",
			cause, in.rows, in.cols, cells*gibPerCell, maxFilledCells*gibPerCell, advice)
	}
	if in.rows == 0 {
		return in.mapStored(ctx, weigh)
	}
	every := in.everyColumn()
	slots, offsets := in.slotsOf(every), fullOffsets(in.rows, in.cols)
	columns, weights := mem.Make[int32](in.rows*in.cols), mem.Make[float64](in.rows*in.cols)
	err := parallel.Spans(ctx, csr.Split(offsets, csr.Grain), func(_, lo, hi int) error {
		row := make([]float64, in.cols)
		for i := lo; i < hi; i++ {
			clear(row)
			in.matrix.DoRowNonZero(i, func(_, j int, v float64) { row[j] = v })
			copy(columns[offsets[i]:], every)
			if err := weigh(i, slots, row, weights[offsets[i]:offsets[i+1]]); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	filled, err := dsm.NewMatrix(in.rows, in.cols, offsets, columns, weights)
	if cell, ok := errors.AsType[*dsm.CellError](err); ok {
		return nil, dsm.NewCellError(in.matrix, cell.Row, cell.Col, cell.Value, cell.Reason) // with labels
	} else if err != nil {
		return nil, err
	}
	return vectors(filled.WithLabels(in.matrix.RowLabels(), in.labels))
}

// fullOffsets returns the row offsets of a matrix that stores every cell.
func fullOffsets(rows, cols int) []int {
	offsets := make([]int, rows+1)
	for i := range offsets {
		offsets[i] = i * cols
	}
	return offsets
}

// vectors converts a result to the interface, which must be nil on failure.
func vectors[V dsm.Vectors](v V, err error) (dsm.Vectors, error) {
	if err != nil {
		return nil, err
	}
	return v, nil
}
