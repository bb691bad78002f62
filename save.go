package semspace

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/corpus"
	"github.com/semspace/semspace/lda"
	"github.com/semspace/semspace/nmf"
	"github.com/semspace/semspace/randproj"
	"github.com/semspace/semspace/svd"
	"github.com/semspace/semspace/weighting"
)

const textKind = "text"

// textOptions are the options of a record of that kind.
type textOptions struct {
	Counting corpus.Options `json:"counting"`
	Floor    int64          `json:"frequency_floor,omitempty"`
}

// Save writes the model, with its tokenizer and counting options, to a .npz file.
// The file is replaced only once the new one is complete.
func (m *Model) Save(ctx context.Context, path string) error { return dsm.SaveModel(ctx, path, m) }

// Load reads a file with any built-in model, whether it was built from text or
// fitted to a matrix. For the vectors alone, [dsm.LoadVectors] is faster.
func Load(ctx context.Context, path string) (*Model, error) {
	loaded, err := dsm.LoadModel(ctx, path, Decoders())
	if err != nil {
		return nil, err
	}
	return Wrap(loaded)
}

// Wrap returns m if it is a *Model, as that of [dsm.ReadModel] may be, and else a
// Model of it that cannot read text.
func Wrap(m dsm.Model) (*Model, error) {
	if m == nil || m.Vectors() == nil {
		return nil, errors.New("semspace: the model has no vectors")
	}
	if model, ok := m.(*Model); ok {
		return model, nil
	}
	return newModel(m), nil
}

// Decoders returns the decoders of every built-in model, for [dsm.ReadModel] or
// for loading a pipeline that also has steps of your own.
func Decoders() dsm.Decoders {
	all := dsm.Decoders{textKind: decodeText}
	for _, decoders := range []dsm.Decoders{weighting.Decoders(), svd.Decoders(), randproj.Decoders(), nmf.Decoders(), lda.Decoders()} {
		maps.Copy(all, decoders)
	}
	return all
}

// Record implements [dsm.Recorder]. It fails if the tokenizer has a Func.
func (m *Model) Record() (*dsm.Record, error) {
	r := &dsm.Record{Kind: textKind, Steps: []dsm.Model{m.reduction}}
	if m.lexicon.Terms == nil {
		return r, nil
	}
	if err := checkListedWords(m.counting); err != nil {
		return nil, err
	}
	r.Vocabs = map[string]*dsm.Vocab{"terms": m.lexicon.Terms}
	r.Arrays = map[string]dsm.Array{"term_frequencies": dsm.NewArray(m.lexicon.Frequencies)}
	err := m.recordOutsiders(r)
	if err != nil {
		return nil, err
	}
	r.Options, err = json.Marshal(textOptions{m.counting, m.floor})
	return r, err
}

func checkListedWords(o corpus.Options) error {
	for _, word := range slices.Concat(o.Phrases, o.StopWords, o.Targets, o.Features) {
		if !utf8.ValidString(word) { // JSON would change it
			return fmt.Errorf("the listed word %q is not valid UTF-8", word)
		}
	}
	return nil
}

func decodeText(_ context.Context, r *dsm.Record) (_ dsm.Model, err error) {
	if len(r.Steps) != 1 || r.Steps[0].Vectors() == nil {
		return nil, errors.New("it needs one step, with vectors")
	}
	m := newModel(r.Steps[0])
	if m.lexicon.Terms = r.Vocabs["terms"]; m.lexicon.Terms == nil {
		return m, nil
	}
	if m.lexicon.Frequencies, err = dsm.ArrayOf[int64](r, "term_frequencies", m.lexicon.Terms.Len()); err != nil {
		return nil, err
	}
	var o textOptions
	if err := json.Unmarshal(r.Options, &o); err != nil {
		return nil, err
	}
	m.counting, m.floor = o.Counting, o.Floor
	return m, errors.Join(m.counting.Validate(), m.decodeOutsiders(r))
}
