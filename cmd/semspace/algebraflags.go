package main

import (
	"context"
	"errors"
	"regexp"
	"slices"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/format"
)

// algebraFlags combine, merge and cut matrices, in the order of the fields.
type algebraFlags struct {
	Add       []string `sep:"none" placeholder:"FILE" help:"Add another matrix, matching rows and columns by label. May be repeated."`
	StackRows []string `sep:"none" placeholder:"FILE" help:"Put the rows of another matrix below. May be repeated."`
	StackCols []string `sep:"none" placeholder:"FILE" help:"Put the columns of another matrix to the right. May be repeated."`
	Times     string   `placeholder:"FILE" help:"Multiply by another matrix, whose rows are matched with the columns."`

	MergeRows *regexp.Regexp `placeholder:"REGEXP" help:"Delete what matches from each row label, as in '_[A-Z]+$', and add up rows that then agree."`
	MergeCols *regexp.Regexp `placeholder:"REGEXP" help:"The same for columns."`

	KeepRows  string         `placeholder:"FILE" help:"Keep the rows listed in a file, in its order."`
	KeepCols  string         `placeholder:"FILE" help:"The same for columns."`
	MatchRows *regexp.Regexp `placeholder:"REGEXP" help:"Keep the rows whose labels match."`
	MatchCols *regexp.Regexp `placeholder:"REGEXP" help:"The same for columns."`

	MinRowCount positiveFloat `placeholder:"X" help:"Drop rows whose marginal frequency is lower."`
	MinColCount positiveFloat `placeholder:"X" help:"The same for columns."`
	MinRowNNZ   positiveInt   `name:"min-row-nnz" placeholder:"N" help:"Drop rows with fewer nonzero cells, again and again until none is left."`
	MinColNNZ   positiveInt   `name:"min-col-nnz" placeholder:"N" help:"The same for columns."`
}

func (f algebraFlags) inputs() []string {
	return slices.Concat(f.Add, f.StackRows, f.StackCols, []string{f.Times, f.KeepRows, f.KeepCols})
}

func (f algebraFlags) apply(ctx context.Context, c *console, v dsm.Vectors, encoding string) (dsm.Vectors, error) {
	read := func(path string, below bool) (*dsm.Matrix, error) {
		o := format.ReadOptions{Encoding: encoding}
		if below {
			o.OnTargets = c.targets.add
		}
		other, err := c.readMatrix(ctx, path, o)
		if err != nil {
			return nil, err
		}
		return dsm.AsMatrix(ctx, other)
	}
	for _, change := range slices.Concat(f.combinations(ctx, read), f.merges(ctx)) {
		m, err := dsm.AsMatrix(ctx, v)
		if err != nil {
			return nil, err
		}
		if v, err = change(m); err != nil {
			return nil, err
		}
	}
	if f.MergeRows != nil {
		c.targets.rows = nil
	}
	return c.targets.follow(v, func(v dsm.Vectors) (dsm.Vectors, error) { return f.cut(ctx, c, v, encoding) })
}

// cut leaves out rows and columns.
func (f algebraFlags) cut(ctx context.Context, c *console, v dsm.Vectors, encoding string) (dsm.Vectors, error) {
	rows, rowsErr := listed(ctx, c, f.KeepRows, encoding)
	cols, colsErr := listed(ctx, c, f.KeepCols, encoding)
	if err := errors.Join(rowsErr, colsErr); err != nil {
		return nil, err
	}
	v, err := subset(ctx, v, rows, cols)
	if err != nil {
		return nil, err
	}
	if v, err = subset(ctx, v, matching(f.MatchRows), matching(f.MatchCols)); err != nil {
		return nil, err
	}
	return f.prune(ctx, v)
}

// A change makes one matrix of another.
type change func(*dsm.Matrix) (*dsm.Matrix, error)

func (f algebraFlags) combinations(ctx context.Context, read func(path string, below bool) (*dsm.Matrix, error)) (changes []change) {
	with := func(paths []string, below bool, combine func(context.Context, ...*dsm.Matrix) (*dsm.Matrix, error)) {
		if len(paths) == 0 {
			return
		}
		changes = append(changes, func(m *dsm.Matrix) (*dsm.Matrix, error) {
			all := []*dsm.Matrix{m}
			for _, path := range paths {
				other, err := read(path, below)
				if err != nil {
					return nil, err
				}
				all = append(all, other)
			}
			return combine(ctx, all...)
		})
	}
	with(f.Add, false, dsm.Add)
	with(f.StackRows, true, dsm.StackRows)
	with(f.StackCols, false, dsm.StackCols)
	if f.Times != "" {
		with([]string{f.Times}, false, func(ctx context.Context, m ...*dsm.Matrix) (*dsm.Matrix, error) { return dsm.Product(ctx, m[0], m[1]) })
	}
	return changes
}

func (f algebraFlags) merges(ctx context.Context) (changes []change) {
	without := func(part *regexp.Regexp) func(string) string {
		return func(label string) string { return part.ReplaceAllString(label, "") }
	}
	if f.MergeRows != nil {
		changes = append(changes, func(m *dsm.Matrix) (*dsm.Matrix, error) { return m.MergeRows(ctx, without(f.MergeRows)) })
	}
	if f.MergeCols != nil {
		changes = append(changes, func(m *dsm.Matrix) (*dsm.Matrix, error) { return m.MergeCols(ctx, without(f.MergeCols)) })
	}
	return changes
}

func (f algebraFlags) prune(ctx context.Context, v dsm.Vectors) (dsm.Vectors, error) {
	if f.MinRowCount+f.MinColCount == 0 && f.MinRowNNZ+f.MinColNNZ == 0 {
		return v, nil
	}
	atLeast := func(count positiveFloat, nnz positiveInt) dsm.Where {
		return func(line dsm.Line) bool {
			return line.NNZ >= int(nnz) && (count == 0 || line.Marginal >= float64(count))
		}
	}
	m, err := dsm.AsMatrix(ctx, v)
	if err != nil {
		return nil, err
	}
	return nonEmpty(m.Prune(ctx, atLeast(f.MinRowCount, f.MinRowNNZ), atLeast(f.MinColCount, f.MinColNNZ)))
}

func listed(ctx context.Context, c *console, path, encoding string) (dsm.Selector, error) {
	labels, err := c.readList(ctx, path, encoding)
	if labels == nil {
		return nil, err
	}
	return dsm.ByLabel(labels), nil
}

func matching(pattern *regexp.Regexp) dsm.Selector {
	if pattern == nil {
		return nil
	}
	return dsm.Where(func(line dsm.Line) bool { return pattern.MatchString(line.Label) })
}

// subset keeps dense vectors dense.
func subset(ctx context.Context, v dsm.Vectors, rows, cols dsm.Selector) (dsm.Vectors, error) {
	if rows == nil && cols == nil {
		return v, nil
	}
	if s, ok := v.(*dsm.Space); ok {
		return nonEmpty(s.Subset(ctx, rows, cols))
	}
	return nonEmpty(v.(*dsm.Matrix).Subset(ctx, rows, cols))
}

func nonEmpty(v dsm.Vectors, err error) (dsm.Vectors, error) {
	if err != nil {
		return nil, err
	}
	if rows, cols := v.Dims(); rows == 0 || cols == 0 {
		return nil, errors.New("no row or no column is left")
	}
	return v, nil
}
