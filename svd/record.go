package svd

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/linalg"
)

const kind = "svd"

// Decoders returns what [dsm.LoadModel] needs to load the models of this package.
func Decoders() dsm.Decoders { return dsm.Decoders{kind: decode} }

type recordOptions struct {
	view
	Rows    int  `json:"rows"`
	Cols    int  `json:"cols"`
	Trimmed bool `json:"trimmed,omitempty"`
}

// Record implements [dsm.Recorder]. Besides the vectors it holds "values", and
// "u" and "v" in float64. Where A had empty rows or columns, "used_rows" and
// "used_cols" list the others, which are all that "u" and "v" have rows for. A
// wide sparse A is stored, transposed, in place of "v".
func (m *Model) Record() (*dsm.Record, error) {
	options, err := json.Marshal(recordOptions{m.view, m.rows.size, m.cols.size, m.trimmed})
	if err != nil {
		return nil, err
	}
	r := &dsm.Record{
		Kind: kind, Options: options, Vectors: m.Vectors(),
		Arrays: map[string]dsm.Array{"values": dsm.NewArray(m.Values())},
		Vocabs: map[string]*dsm.Vocab{"rows": m.rows.labels, "cols": m.cols.labels},
	}
	if m.shares != nil {
		r.Arrays["explained"] = dsm.NewArray(m.Explained())
	}
	for name, used := range map[string][]int32{"used_rows": m.rows.used, "used_cols": m.cols.used} {
		if used != nil {
			r.Arrays[name] = dsm.NewArray(used)
		}
	}
	for name, vectors := range map[string]dense{"u": m.u, "v": m.v} {
		if vectors.Cols == 0 {
			continue
		}
		if vectors.Stride != m.view.Rank {
			vectors = linalg.Convert[float64](vectors.ColRange(0, m.view.Rank))
		}
		r.Arrays[name] = dsm.NewArray(vectors.Data[:vectors.Rows*vectors.Cols], vectors.Rows, vectors.Cols)
	}
	if m.transpose != nil {
		r.Matrices = map[string]*dsm.Matrix{"transpose": m.transpose}
	}
	return r, nil
}

func decode(_ context.Context, r *dsm.Record) (dsm.Model, error) {
	var o recordOptions
	if err := json.Unmarshal(r.Options, &o); err != nil {
		return nil, err
	}
	if err := o.check(o.Rank); err != nil {
		return nil, err
	}
	f := &factors{transpose: r.Matrices["transpose"]}
	var errs [6]error
	f.rows, errs[0] = decodeAxis(r, "rows", o.Rows)
	f.cols, errs[1] = decodeAxis(r, "cols", o.Cols)
	f.values, errs[2] = dsm.ArrayOf[float64](r, "values", o.Rank)
	if _, ok := r.Arrays["explained"]; ok {
		f.shares, errs[3] = dsm.ArrayOf[float64](r, "explained", o.Rank)
	}
	if !o.Trimmed || f.transpose != nil {
		f.u, errs[4] = decodeVectors(r, "u", f.rows, o.Rank)
	}
	if f.transpose == nil {
		f.v, errs[5] = decodeVectors(r, "v", f.cols, o.Rank)
	} else if rows, cols := f.transpose.Dims(); rows != f.cols.stored() || cols != f.rows.stored() {
		errs[5] = fmt.Errorf("the stored matrix is %d × %d, not %d × %d", rows, cols, f.cols.stored(), f.rows.stored())
	}
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	if slices.Min(f.values) < 0 {
		return nil, errors.New("a singular value is negative")
	}
	m := &Model{factors: f, view: o.view, trimmed: o.Trimmed}
	if m.space, _ = r.Vectors.(*dsm.Space); m.space != nil {
		if rows, cols := m.space.Dims(); rows != o.Rows || cols != o.Rank-o.Skip {
			return nil, fmt.Errorf("the vectors are %d × %d, not %d × %d", rows, cols, o.Rows, o.Rank-o.Skip)
		}
	}
	return m, nil
}

func decodeAxis(r *dsm.Record, name string, size int) (a axis, err error) {
	a = axis{size: size, labels: r.Vocabs[name]}
	if _, ok := r.Arrays["used_"+name]; ok {
		if a.used, err = dsm.ArrayOf[int32](r, "used_"+name, -1); err != nil {
			return a, err
		}
	}
	return a, a.check(name)
}

func decodeVectors(r *dsm.Record, name string, along axis, rank int) (dense, error) {
	data, err := dsm.ArrayOf[float64](r, name, along.stored(), rank)
	if err != nil {
		return dense{}, err
	}
	return linalg.Wrap(along.stored(), rank, data), nil
}
