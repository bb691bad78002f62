package dsm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/semspace/semspace/internal/csr"
	"github.com/semspace/semspace/internal/npz"
	"github.com/semspace/semspace/internal/parallel"
)

// A fileReader loads the parts of a file on demand, each once, so that what was
// shared before saving is shared again.
type fileReader struct {
	archive  *npz.Archive
	manifest manifest
	arrays   map[string]Array
	spaces   map[string]*Space
	cells    map[string]*Matrix
	vocabs   map[string]*Vocab
}

func openFile(r io.ReaderAt, size int64) (*fileReader, error) {
	archive, err := npz.OpenArchive(r, size)
	if err != nil {
		return nil, err
	}
	if !archive.HasFile(manifestName) && archive.Comment() != fileFormat {
		return nil, ErrForeignFile
	}
	text, err := archive.ReadFile(manifestName, largestManifest)
	if err != nil {
		return nil, err
	}
	contents, err := parseManifest(text)
	if err != nil {
		return nil, err
	}
	return &fileReader{archive, contents, map[string]Array{}, map[string]*Space{}, map[string]*Matrix{}, map[string]*Vocab{}}, nil
}

// cached returns the value under a key, which it reads on the first request.
func cached[T any](cache map[string]T, key string, read func() (T, error)) (T, error) {
	if v, ok := cache[key]; ok {
		return v, nil
	}
	v, err := read()
	if err == nil {
		cache[key] = v
	}
	return v, err
}

func (f *fileReader) model(ctx context.Context, entry *recordEntry, decoders []Decoders) (Model, error) {
	if entry == nil {
		return nil, errors.New("the manifest is damaged: a step is null")
	}
	decode := Decoders{pipelineKind: decodePipeline}[entry.Kind]
	for _, set := range decoders {
		if set[entry.Kind] != nil {
			decode = set[entry.Kind]
		}
	}
	if decode == nil {
		return nil, fmt.Errorf("there is no decoder for the model's step of kind %q", entry.Kind)
	}
	r, err := f.record(ctx, entry)
	if err != nil {
		return nil, err
	}
	for _, inner := range entry.Steps {
		step, err := f.model(ctx, inner, decoders)
		if err != nil {
			return nil, err
		}
		r.Steps = append(r.Steps, step)
	}
	m, err := decode(ctx, r)
	if err != nil {
		return nil, fmt.Errorf("step %q of the model: %w", entry.Kind, err)
	}
	return m, nil
}

// record loads all of an entry but its steps.
func (f *fileReader) record(ctx context.Context, entry *recordEntry) (r *Record, err error) {
	r = &Record{Kind: entry.Kind, Options: entry.Options}
	if entry.Vectors != nil {
		if r.Vectors, err = f.vectors(ctx, entry.Vectors); err != nil {
			return nil, err
		}
	}
	if r.Arrays, err = readAll(ctx, entry.Arrays, f.finiteArray); err != nil {
		return nil, err
	}
	if r.Vocabs, err = readAll(ctx, entry.Vocabs, f.vocab); err != nil {
		return nil, err
	}
	r.Matrices, err = readAll(ctx, entry.Matrices, f.matrix)
	return r, err
}

func readAll[E, T any](ctx context.Context, entries map[string]E, read func(context.Context, E) (T, error)) (all map[string]T, err error) {
	all = make(map[string]T, len(entries))
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if all[name], err = read(ctx, entries[name]); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (f *fileReader) array(ctx context.Context, member string) (Array, error) {
	return cached(f.arrays, member, func() (Array, error) { return readArray(ctx, f.archive, member) })
}

func (f *fileReader) finiteArray(ctx context.Context, member string) (Array, error) {
	a, err := f.array(ctx, member)
	if err != nil {
		return Array{}, err
	}
	if err := a.values.checkFinite(); err != nil {
		return Array{}, fmt.Errorf("array %q: %w", member, err)
	}
	return a, nil
}

// sharedValues returns the values of a member, which others may hold too.
func sharedValues[T Element](ctx context.Context, f *fileReader, member string, shape ...int) ([]T, error) {
	a, err := f.array(ctx, member)
	if err != nil {
		return nil, err
	}
	return ArrayOf[T](&Record{Arrays: map[string]Array{member: a}}, member, shape...)
}

// ownValues returns a copy of the values of a member for the caller alone.
func ownValues[T npz.Number](ctx context.Context, f *fileReader, member string) ([]T, error) {
	stored, err := f.archive.Open(member)
	if err != nil {
		return nil, err
	}
	return npz.Read[T](ctx, stored)
}

func (f *fileReader) vectors(ctx context.Context, entry *vectorsEntry) (v Vectors, err error) {
	if entry.Sparse != nil {
		v, err = f.matrix(ctx, entry)
	} else {
		v, err = f.space(ctx, entry)
	}
	if err != nil {
		return nil, err
	}
	return v, nil
}

func (f *fileReader) space(ctx context.Context, entry *vectorsEntry) (*Space, error) {
	var s *Space
	labels, err := f.labelsDuring(ctx, entry, func() (err error) {
		s, err = cached(f.spaces, entry.Dense, func() (*Space, error) { return f.readSpace(ctx, entry) })
		return err
	})
	if err != nil {
		return nil, err
	}
	return s.WithLabels(labels.rowLabels, labels.colLabels)
}

// errIrregular ends a quick check of values, which their constructor then mends or explains.
var errIrregular = errors.New("irregular values")

func (f *fileReader) readSpace(ctx context.Context, entry *vectorsEntry) (*Space, error) {
	if err := checkShape(entry.Rows, entry.Cols); err != nil {
		return nil, err
	}
	data, err := sharedValues[float32](ctx, f, entry.Dense, entry.Rows, entry.Cols)
	if err != nil {
		return nil, err
	}
	err = parallel.Range(ctx, len(data), csr.Grain, func(_, lo, hi int) error {
		if firstNotFinite(data[lo:hi]) >= 0 {
			return errIrregular
		}
		return nil
	})
	if errors.Is(err, errIrregular) {
		return NewSpace(entry.Rows, entry.Cols, data)
	}
	return &Space{rows: entry.Rows, cols: entry.Cols, data: data}, err
}

func (f *fileReader) matrix(ctx context.Context, entry *vectorsEntry) (*Matrix, error) {
	if entry == nil || entry.Sparse == nil {
		return nil, errors.New("the manifest is damaged: a matrix has no cells")
	}
	var m *Matrix
	labels, err := f.labelsDuring(ctx, entry, func() (err error) {
		m, err = cached(f.cells, *entry.Sparse, func() (*Matrix, error) { return f.readCells(ctx, entry) })
		return err
	})
	if err != nil {
		return nil, err
	}
	if stored := entry.Marginals; stored != nil {
		marginals := Marginals{Total: stored.Total}
		if marginals.Rows, err = sharedValues[float64](ctx, f, stored.Rows); err != nil {
			return nil, err
		}
		if marginals.Cols, err = sharedValues[float64](ctx, f, stored.Cols); err != nil {
			return nil, err
		}
		if m, err = m.WithMarginals(marginals); err != nil {
			return nil, err
		}
	}
	return m.WithLabels(labels.rowLabels, labels.colLabels)
}

func (f *fileReader) readCells(ctx context.Context, entry *vectorsEntry) (*Matrix, error) {
	offsets, err := ownValues[int](ctx, f, *entry.Sparse+offsetsMember)
	if err != nil {
		return nil, err
	}
	columns, err := ownValues[int32](ctx, f, *entry.Sparse+columnsMember)
	if err != nil {
		return nil, err
	}
	values, err := ownValues[float64](ctx, f, *entry.Sparse+valuesMember)
	if err != nil {
		return nil, err
	}
	c := csr.Matrix[float64]{Rows: entry.Rows, Cols: entry.Cols, Offsets: offsets, Columns: columns, Values: values}
	if err := checkLayout(c); err != nil {
		return nil, err
	}
	err = parallel.Spans(ctx, csr.Split(offsets, csr.Grain), func(_, lo, hi int) error {
		for i := lo; i < hi; i++ {
			if from, to := offsets[i], offsets[i+1]; !isTidy(columns[from:to], values[from:to], c.Cols) {
				return errIrregular
			}
		}
		return nil
	})
	if errors.Is(err, errIrregular) {
		return assemble(c, labelling{})
	}
	return newMatrix(c, labelling{}), err
}

// labelsDuring reads the labels of an entry while values runs, which must read no labels.
func (f *fileReader) labelsDuring(ctx context.Context, entry *vectorsEntry, values func() error) (l labelling, err error) {
	err = parallel.For(ctx, 2, func(_, task int) (err error) {
		if task == 0 {
			return values()
		}
		if l.rowLabels, err = f.vocab(ctx, entry.RowLabels); err == nil {
			l.colLabels, err = f.vocab(ctx, entry.ColLabels)
		}
		return err
	})
	return l, err
}

func (f *fileReader) vocab(ctx context.Context, folder string) (*Vocab, error) {
	if folder == "" {
		return nil, nil
	}
	return cached(f.vocabs, folder, func() (*Vocab, error) {
		joined, err := ownValues[uint8](ctx, f, folder+textMember)
		if err != nil {
			return nil, err
		}
		ends, err := ownValues[int](ctx, f, folder+endsMember)
		if err != nil {
			return nil, err
		}
		text, labels, start := string(joined), make([]string, len(ends)), 0
		for i, end := range ends {
			if end < start || end > len(text) {
				return nil, fmt.Errorf("the file is damaged: label %d of %q lies outside its text", i, folder)
			}
			labels[i], start = text[start:end], end
		}
		return NewVocab(labels)
	})
}
