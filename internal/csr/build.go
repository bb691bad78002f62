package csr

import (
	"context"

	"github.com/semspace/semspace/internal/mem"
	"github.com/semspace/semspace/internal/parallel"
)

// Room returns the offsets of rows that hold size(i) cells each. The bounds cut
// the rows into tasks.
func Room(ctx context.Context, bounds []int, size func(worker, i int) int) ([]int, error) {
	room := make([]int, bounds[len(bounds)-1]+1)
	err := parallel.Spans(ctx, bounds, func(worker, lo, hi int) error {
		for i := lo; i < hi; i++ {
			room[i+1] = size(worker, i)
		}
		return nil
	})
	Accumulate(room)
	return room, err
}

// Accumulate turns lengths into offsets.
func Accumulate(lengths []int) {
	sum := 0
	for i, n := range lengths {
		sum += n
		lengths[i] = sum
	}
}

// A RowWriter puts the cells of row i at the start of columns and values, which
// are as long as the row's room, and returns their number.
type RowWriter[T Float] func(worker, i int, columns []int32, values []T) (int, error)

// Build makes a matrix whose rows are written in parallel, in the tasks that
// bounds cuts. A row may leave some of its room unused.
func Build[T Float](ctx context.Context, cols int, bounds, room []int, write RowWriter[T]) (Matrix[T], error) {
	rows := len(room) - 1
	m := Matrix[T]{Rows: rows, Cols: cols, Offsets: make([]int, rows+1)}
	err := parallel.For(serialIfSmall(ctx, room[rows]), 2, func(_, array int) error {
		m.allocate(array, room[rows])
		return nil
	})
	if err != nil {
		return Matrix[T]{}, err
	}
	err = parallel.Spans(ctx, bounds, func(worker, lo, hi int) error {
		at := room[lo]
		for i := lo; i < hi; i++ {
			end := at + room[i+1] - room[i]
			n, err := write(worker, i, m.Columns[at:end], m.Values[at:end])
			if err != nil {
				return err
			}
			m.Offsets[i+1] = n
			at += n
		}
		return nil
	})
	if err != nil {
		return Matrix[T]{}, err
	}
	return m.pack(ctx, bounds, room)
}

// allocate makes array 0, the values, or array 1, the columns. Clearing a large
// array takes long enough to be a task of its own.
func (m *Matrix[T]) allocate(array, cells int) {
	if array == 0 {
		m.Values = mem.Make[T](cells)
	} else {
		m.Columns = mem.Make[int32](cells)
	}
}

// pack finishes a matrix that has the lengths of its rows for offsets, and the
// cells of each task at the start of the task's room.
func (m Matrix[T]) pack(ctx context.Context, bounds, room []int) (Matrix[T], error) {
	Accumulate(m.Offsets)
	err := parallel.For(serialIfSmall(ctx, len(m.Columns)), 2, func(_, array int) error {
		if array == 0 {
			m.Values = closeGaps(m.Values, bounds, room, m.Offsets)
		} else {
			m.Columns = closeGaps(m.Columns, bounds, room, m.Offsets)
		}
		return nil
	})
	return m, err
}

// closeGaps moves the cells of each task from the start of its room to their
// offsets. It moves them to a smaller array if this one would be mostly waste.
func closeGaps[T mem.Number](cells []T, bounds, room, offsets []int) []T {
	kept := offsets[len(offsets)-1]
	if kept == len(cells) {
		return cells
	}
	packed := cells[:kept:kept]
	if kept < len(cells)/2 {
		packed = mem.Make[T](kept)
	}
	for task, lo := range bounds[:len(bounds)-1] {
		copy(packed[offsets[lo]:offsets[bounds[task+1]]], cells[room[lo]:])
	}
	return packed
}
