package weighting

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"

	"github.com/semspace/semspace/dsm"
)

var _ dsm.Recorder = (*Model)(nil)

// Decoders returns what [dsm.LoadModel] needs to load the models of this package.
func Decoders() dsm.Decoders {
	return dsm.Decoders{
		Association{}.kind(): decoder[Association]("weights", "logs", "totals"),
		Downweight{}.kind():  decoder[Downweight]("weights"),
		TFIDF{}.kind():       decoder[TFIDF]("weights"),
		SMART{}.kind():       decoder[SMART]("weights"),
		LogEntropy{}.kind():  decoder[LogEntropy]("weights"),
		BM25{}.kind():        decoder[BM25]("weights"),
		Transform{}.kind():   decoder[Transform](),
		Scale{}.kind():       decoder[Scale]("weights", "centres"),
		Normalize{}.kind():   decoder[Normalize](),
		Select{}.kind():      decoder[Select]("kept"),
	}
}

func (Association) kind() string { return "association" }
func (TFIDF) kind() string       { return "tfidf" }
func (SMART) kind() string       { return "smart" }
func (LogEntropy) kind() string  { return "log_entropy" }
func (BM25) kind() string        { return "bm25" }
func (Transform) kind() string   { return "transform" }
func (Scale) kind() string       { return "scale" }
func (Normalize) kind() string   { return "normalize" }
func (Select) kind() string      { return "select" }

// settings are the options of a record.
type settings[S step] struct {
	Options S       `json:"options"`
	Columns int     `json:"columns"`
	Dense   bool    `json:"dense,omitempty"`
	Size    float64 `json:"size,omitempty"`
}

// perSlot names the arrays that have an element for each slot.
func (s *statistics) perSlot() map[string]*[]float64 {
	return map[string]*[]float64{"weights": &s.weights, "logs": &s.logs, "centres": &s.centres, "totals": &s.totals}
}

// Record implements [dsm.Recorder]. It fails if the options hold a Func.
func (m *Model) Record() (*dsm.Record, error) {
	association, _ := m.step.(Association)
	transform, _ := m.step.(Transform)
	if association.Func != nil || transform.Func != nil {
		return nil, fmt.Errorf("weighting: the %s step holds a Func, and a function cannot be saved", m.step.kind())
	}
	options, err := json.Marshal(settings[step]{m.step, m.layout.cols, m.layout.dense, m.stats.size})
	if err != nil {
		return nil, err
	}
	r := &dsm.Record{
		Kind: m.step.kind(), Options: options, Vectors: m.vectors,
		Arrays: map[string]dsm.Array{}, Vocabs: map[string]*dsm.Vocab{"columns": m.layout.labels},
	}
	for name, values := range m.stats.perSlot() {
		if *values != nil {
			r.Arrays[name] = dsm.NewArray(*values)
		}
	}
	for name, columns := range map[string][]int32{"used": m.layout.used, "kept": m.stats.kept} {
		if columns != nil {
			r.Arrays[name] = dsm.NewArray(columns)
		}
	}
	return r, nil
}

// decoder returns the decoder of a step that needs the named arrays.
func decoder[S step](arrays ...string) dsm.Decoder {
	return func(_ context.Context, r *dsm.Record) (dsm.Model, error) {
		var s settings[S]
		if err := json.Unmarshal(r.Options, &s); err != nil {
			return nil, err
		}
		m := &Model{
			step:    s.Options,
			layout:  layout{cols: s.Columns, labels: r.Vocabs["columns"], dense: s.Dense},
			stats:   statistics{size: s.Size},
			vectors: r.Vectors,
		}
		if err := cmp.Or(m.step.check(), m.readArrays(r, arrays)); err != nil {
			return nil, err
		}
		if err := m.checkFit(); err != nil {
			return nil, err
		}
		return m, nil
	}
}

func (m *Model) readArrays(r *dsm.Record, names []string) (err error) {
	if _, ok := r.Arrays["used"]; ok {
		if m.layout.used, err = readColumns(r, "used", m.layout.cols); err != nil {
			return err
		}
	}
	for _, name := range names {
		if values, ok := m.stats.perSlot()[name]; ok {
			*values, err = dsm.ArrayOf[float64](r, name, m.layout.slotCount())
		} else if m.stats.kept, err = readColumns(r, name, m.layout.cols); err == nil && len(m.stats.kept) == 0 {
			err = errors.New("it keeps no column")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func readColumns(r *dsm.Record, name string, cols int) ([]int32, error) {
	columns, err := dsm.ArrayOf[int32](r, name, -1)
	for k, j := range columns {
		if j < 0 || int(j) >= cols || k > 0 && j <= columns[k-1] {
			return nil, fmt.Errorf("the array %q does not list columns below %d in rising order", name, cols)
		}
	}
	return append([]int32{}, columns...), err
}

// checkFit makes sure that the parts of a loaded model belong together.
func (m *Model) checkFit() error {
	l := m.layout
	switch {
	case l.cols < 0 || l.cols > math.MaxInt32 || l.labels != nil && l.labels.Len() != l.cols:
		return fmt.Errorf("it has %d columns and %d column labels", l.cols, l.labels.Len())
	case l.dense && (l.used != nil || m.step.needsCounts()):
		return errors.New("it claims dense input, which this step does not take")
	case m.vectors == nil:
		return nil
	}
	if _, cols := m.vectors.Dims(); cols != cmp.Or(len(m.stats.kept), l.cols) {
		return fmt.Errorf("its vectors have %d columns, not %d", cols, cmp.Or(len(m.stats.kept), l.cols))
	}
	return nil
}
