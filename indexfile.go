package semspace

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/corpus"
)

const indexKind = "document index"

// Save writes the index, as it is when the call begins, to a .npz file. The file
// is replaced only once the new one is complete. It fails if the tokenizer has a Func.
func (x *Index) Save(ctx context.Context, path string) error {
	return dsm.SaveModel(ctx, path, storedIndex{x})
}

// LoadIndex reads a file of [Index.Save].
func LoadIndex(ctx context.Context, path string) (*Index, error) {
	loaded, err := dsm.LoadModel(ctx, path, Decoders(), dsm.Decoders{indexKind: decodeIndex})
	if err != nil {
		return nil, err
	}
	stored, ok := loaded.(storedIndex)
	if !ok {
		return nil, fmt.Errorf("%s: the file holds a model, not a document index", path)
	}
	return stored.index, nil
}

// A storedIndex presents an index as the model that a file holds.
type storedIndex struct{ index *Index }

func (storedIndex) Vectors() dsm.Vectors { return nil }

func (storedIndex) Project(context.Context, mat.Matrix) (dsm.Vectors, error) {
	return nil, errors.ErrUnsupported
}

func (s storedIndex) Record() (*dsm.Record, error) {
	e := s.index.encoder
	if err := checkListedWords(e.counting); err != nil {
		return nil, err
	}
	options, err := json.Marshal(e.counting)
	if err != nil {
		return nil, err
	}
	all := s.index.present().gather(e.dims())
	exact, err := all.exactMatrix()
	latentTerms, dims := e.latent.Dims()
	return &dsm.Record{
		Kind: indexKind, Options: options,
		Vocabs:   map[string]*dsm.Vocab{"terms": e.terms},
		Matrices: map[string]*dsm.Matrix{"exact": exact},
		Arrays: map[string]dsm.Array{
			"term_weights": dsm.NewArray(e.weights),
			"term_vectors": dsm.NewArray(e.latent.Raw(), latentTerms, dims),
			"latent":       dsm.NewArray(all.latent, len(all.ids), dims),
		},
	}, err
}

// exactMatrix returns the exact parts, labelled by IDs and words.
func (e encoded) exactMatrix() (*dsm.Matrix, error) {
	var words []string
	var columns []int32
	var weights []float64
	offsets, columnOf := []int{0}, map[string]int32{}
	for _, row := range e.exact {
		for _, w := range row {
			if _, ok := columnOf[w.word]; !ok {
				columnOf[w.word], words = int32(len(words)), append(words, w.word)
			}
			columns, weights = append(columns, columnOf[w.word]), append(weights, w.weight)
		}
		offsets = append(offsets, len(columns))
	}
	m, err := dsm.NewMatrix(len(e.ids), len(words), offsets, columns, weights)
	ids, idErr := dsm.NewVocab(e.ids)
	labels, wordErr := dsm.NewVocab(words)
	if err := errors.Join(err, idErr, wordErr); err != nil {
		return nil, err
	}
	return m.WithLabels(ids, labels)
}

func decodeIndex(ctx context.Context, r *dsm.Record) (dsm.Model, error) {
	e, err := decodeEncoder(r)
	if err != nil {
		return nil, err
	}
	exact := r.Matrices["exact"]
	if exact == nil {
		return nil, errors.New(`the matrix "exact" is missing`)
	}
	if _, _, weights := exact.Raw(); slices.ContainsFunc(weights, func(w float64) bool { return w < 0 || w > 2/unshared }) {
		return nil, errors.New("a word's weight is not that of a unit vector")
	}
	n, _ := exact.Dims()
	latent, err := dsm.ArrayOf[float32](r, "latent", n, e.dims())
	if err != nil {
		return nil, err
	}
	var segments []*segment
	for lo := 0; lo < n; lo += segmentRows {
		hi := min(n, lo+segmentRows)
		part := encoded{make([]string, hi-lo), e.dims(), latent[lo*e.dims() : hi*e.dims()], make([][]weightedWord, hi-lo)}
		for i := range part.ids {
			part.ids[i] = exact.RowLabels().Label(lo + i)
			exact.DoRowNonZero(lo+i, func(_, j int, weight float64) {
				part.exact[i] = append(part.exact[i], weightedWord{exact.ColLabels().Label(j), weight})
			})
		}
		s, err := newSegment(ctx, part)
		if err != nil {
			return nil, err
		}
		segments = append(segments, s)
	}
	x := &Index{encoder: e, places: make(map[string]place, n)}
	x.change(ctx, nil, segments)
	return storedIndex{x}, nil
}

func decodeEncoder(r *dsm.Record) (e *encoder, err error) {
	e = &encoder{terms: r.Vocabs["terms"]}
	if err := json.Unmarshal(r.Options, &e.counting); err != nil {
		return nil, err
	}
	if o := e.counting; o.Kind != corpus.DocumentTerm || o.Unit != "" {
		return nil, errors.New("it does not count whole documents")
	}
	if e.weights, err = dsm.ArrayOf[float64](r, "term_weights", e.terms.Len()); err != nil {
		return nil, err
	}
	vectors, err := dsm.ArrayOf[float32](r, "term_vectors", -1, -1)
	if err != nil {
		return nil, err
	}
	shape := r.Arrays["term_vectors"].Shape()
	if e.latent, err = dsm.NewSpace(shape[0], shape[1], vectors); err != nil {
		return nil, err
	}
	return e, e.counting.Validate()
}
