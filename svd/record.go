package svd

import (
	"cmp"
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
func Decoders() dsm.Decoders { return dsm.Decoders{kind: decode, alignmentKind: decodeAlignment} }

type recordOptions struct {
	view
	Rows    int  `json:"rows"`
	Cols    int  `json:"cols"`
	Trimmed bool `json:"trimmed,omitempty"`
}

// Record implements [dsm.Recorder]. Besides the vectors it holds "values", and
// "u" and "v" in float64. Where A had empty rows or columns, "used_rows" and
// "used_cols" list the others, which are all that "u" and "v" have rows for. A
// wide sparse A is stored, transposed, in place of "v". A PCA adds "mean" and, if
// it scaled the columns, "deviation".
func (m *Model) Record() (*dsm.Record, error) {
	if err := m.checkFitted(); err != nil {
		return nil, err
	}
	options, err := json.Marshal(recordOptions{m.view, m.rows.size, m.cols.size, m.trimmed})
	if err != nil {
		return nil, err
	}
	r := &dsm.Record{
		Kind: kind, Options: options, Vectors: m.Vectors(),
		Arrays: map[string]dsm.Array{"values": dsm.NewArray(m.Values()), "residuals": dsm.NewArray(m.Residuals())},
		Vocabs: map[string]*dsm.Vocab{"rows": m.rows.labels, "cols": m.cols.labels},
	}
	optional := map[string][]float64{"explained": m.Explained()}
	if c := m.centring; c != nil {
		optional["mean"], optional["deviation"], optional["origin"] = c.mean, c.deviation, c.origin[:m.view.Rank]
	}
	for name, values := range optional {
		if values != nil {
			r.Arrays[name] = dsm.NewArray(values)
		}
	}
	for name, used := range map[string][]int32{"used_rows": m.rows.used, "used_cols": m.cols.used} {
		if used != nil {
			r.Arrays[name] = dsm.NewArray(used)
		}
	}
	for name, vectors := range map[string]dense{"u": m.u, "v": m.v, "placed": m.placed} {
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
	d := decoder{record: r}
	f.rows, f.cols = d.axis("rows", o.Rows), d.axis("cols", o.Cols)
	f.values, f.residuals = d.floats("values", o.Rank), d.floats("residuals", o.Rank)
	if d.has("explained") {
		f.shares = d.floats("explained", o.Rank)
	}
	if d.has("mean") {
		f.centring = &centring{mean: d.floats("mean", f.cols.stored()), origin: d.floats("origin", o.Rank)}
		if d.has("deviation") {
			f.centring.deviation = d.floats("deviation", f.cols.stored())
		}
	}
	if !o.Trimmed || f.transpose != nil {
		f.u = d.vectors("u", f.rows, o.Rank)
	}
	if d.has("placed") {
		f.placed = d.vectors("placed", f.rows, o.Rank)
	}
	if f.transpose == nil {
		f.v = d.vectors("v", f.cols, o.Rank)
	} else if rows, cols := f.transpose.Dims(); rows != f.cols.stored() || cols != f.rows.stored() {
		return nil, fmt.Errorf("the stored matrix is %d × %d, not %d × %d", rows, cols, f.cols.stored(), f.rows.stored())
	}
	if d.err != nil {
		return nil, d.err
	}
	if err := f.checkLoaded(); err != nil {
		return nil, err
	}
	m := &Model{factors: *f, view: o.view, trimmed: o.Trimmed}
	if m.space, _ = r.Vectors.(*dsm.Space); m.space != nil {
		if rows, cols := m.space.Dims(); rows != o.Rows || cols != o.Rank-o.Skip {
			return nil, fmt.Errorf("the vectors are %d × %d, not %d × %d", rows, cols, o.Rows, o.Rank-o.Skip)
		}
	}
	return m, nil
}

// checkLoaded refuses what no fit gives, though it has the right shape.
func (f *factors) checkLoaded() error {
	switch c := f.centring; {
	case slices.Min(f.values) < 0:
		return errors.New("a singular value is negative")
	case c != nil && f.transpose != nil:
		return errors.New("a PCA has no components")
	case c != nil && slices.ContainsFunc(c.deviation, func(d float64) bool { return d <= 0 }):
		return errors.New("a deviation is not positive")
	}
	return nil
}

// A decoder reads the arrays of a record and keeps the first error.
type decoder struct {
	record *dsm.Record
	err    error
}

func (d *decoder) has(name string) bool {
	_, ok := d.record.Arrays[name]
	return ok
}

func (d *decoder) floats(name string, shape ...int) []float64 {
	values, err := dsm.ArrayOf[float64](d.record, name, shape...)
	d.err = cmp.Or(d.err, err)
	return values
}

func (d *decoder) axis(name string, size int) axis {
	a := axis{size: size, labels: d.record.Vocabs[name]}
	var err error
	if d.has("used_" + name) {
		a.used, err = dsm.ArrayOf[int32](d.record, "used_"+name, -1)
	}
	d.err = cmp.Or(d.err, err, a.check(name))
	return a
}

func (d *decoder) vectors(name string, along axis, rank int) dense {
	return dense{Rows: along.stored(), Cols: rank, Stride: rank, Data: d.floats(name, along.stored(), rank)}
}
