package semspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/corpus"
)

// UpdateOptions say how a model takes in new documents or rows.
type UpdateOptions struct {
	// Prefix goes before each new label. It tells apart what is labelled by position,
	// as the texts of [corpus.Strings] and the lines of a stream are.
	Prefix string
	// SkipKnown leaves out those whose labels the model has, changed or not. By
	// default they are an error that wraps [dsm.ErrKnownRow].
	SkipKnown bool
	// Batch, if it is set, makes [Model.Update] learn from so many documents at a
	// time as it reads them, and never hold all the text. Some thousands are best.
	Batch int
	// Rank, if it is set, raises the rank of a model whose last step is an SVD, as
	// [svd.Model.Grow] does.
	Rank int
}

var _ dsm.Updater = (*Model)(nil)

// Update returns a model of documents that has learned from those in the sources
// too. It does not need the old text, and does not change m.
//
// The text is counted as the corpus was. New words join the model once they pass
// its frequency limits, and known words keep their weights. An SVD changes every vector,
// so see [Model.Align] if you have stored some. To place text in the space as it
// is, use [Model.Embed].
//
// For a model of words the error wraps [errors.ErrUnsupported]. Build it again from
// all the text, with its SVD as the Start of [Options.SVD].
func (m *Model) Update(ctx context.Context, o UpdateOptions, sources ...corpus.Source) (*Model, error) {
	if m.lexicon.Terms == nil {
		return nil, fmt.Errorf("semspace: the model was fitted to a matrix, so it cannot read text: %w", errors.ErrUnsupported)
	}
	if err := m.checkUpdatable(); err != nil {
		return nil, err
	}
	counting := m.counting // the limits are for all text together
	counting.MinCount, counting.MaxCount, counting.MinDocs, counting.MaxDocShare, counting.MaxTerms = 0, 0, 0, 0, 0
	if o.Batch != 0 {
		return m.updateInBatches(ctx, o, counting, sources)
	}
	counts, err := corpus.Count(ctx, counting, sources...)
	if err != nil {
		return nil, err
	}
	updated, err := m.UpdateRows(ctx, o, counts.Matrix)
	if err != nil {
		return nil, err
	}
	updated.skipped = counts.Skipped
	return updated, nil
}

// updateInBatches carries spare dimensions to the end, as [svd.Stream] does. Without
// them a topic that is too weak in each batch to take a dimension would never get one.
func (m *Model) updateInBatches(ctx context.Context, o UpdateOptions, counting corpus.Options, sources []corpus.Source) (*Model, error) {
	rank := o.Rank
	if factors, ok := m.lastSVD(); ok && (rank == 0 || rank >= factors.Rank()) {
		rank = max(rank, factors.Rank())
		o.Rank = rank + max(20, rank/3)
	}
	skipped, err := corpus.CountBatches(ctx, counting, o.Batch, func(counts *dsm.Matrix) (err error) {
		m, err = m.UpdateRows(ctx, o, counts)
		return err
	}, sources...)
	if err != nil {
		return nil, err
	}
	m.skipped = skipped
	factors, ok := m.lastSVD()
	if !ok {
		return m, nil
	}
	if factors, err = factors.WithRank(min(rank, factors.Rank())); err != nil {
		return nil, err
	}
	return m.withLast(ctx, factors)
}

// UpdateRows is [Model.Update] for rows of counts, or of whatever else the model
// was fitted to. It takes them all at once, as [dsm.Update] does.
func (m *Model) UpdateRows(ctx context.Context, o UpdateOptions, rows mat.Matrix) (*Model, error) {
	err := m.checkUpdatable()
	if ofText := m.lexicon.Terms != nil; err == nil && (ofText || o.Prefix != "" || o.SkipKnown) {
		rows, err = o.choose(ctx, rows, m.Vectors().RowLabels(), ofText)
	}
	if err != nil {
		return nil, err
	}
	from := m
	if o.Rank != 0 {
		if from, err = m.growingTo(ctx, o.Rank); err != nil {
			return nil, err
		}
	}
	updated, err := dsm.Update(ctx, from, rows)
	switch {
	case err != nil:
		return nil, err
	case updated == dsm.Model(from): // there were no rows
		return m.with(m.reduction), nil
	}
	return Wrap(updated)
}

// choose applies Prefix and SkipKnown. If labels may be paths, it spells those of
// known files as the model does.
func (o UpdateOptions) choose(ctx context.Context, rows mat.Matrix, known *dsm.Vocab, paths bool) (*dsm.Matrix, error) {
	chosen, err := dsm.AsMatrix(ctx, rows)
	switch {
	case err != nil || chosen.RowLabels() == nil && o.Prefix == "":
		return chosen, err
	case known == nil:
		return nil, errors.New("semspace: the model's rows have no labels, so none can be known or get a prefix")
	}
	spell := func(label string) string { return o.Prefix + label }
	if dir, err := os.Getwd(); paths && err == nil {
		spell = o.knownSpelling(known, dir)
	}
	chosen, err = chosen.MergeRows(ctx, spell)
	if err != nil || !o.SkipKnown {
		return chosen, err
	}
	return chosen.Subset(ctx, dsm.Where(func(row dsm.Line) bool {
		_, isKnown := known.Index(row.Label)
		return !isKnown
	}), nil)
}

// knownSpelling returns a function that prefixes a label or, if a known one names
// the same path from the working directory, returns that.
func (o UpdateOptions) knownSpelling(known *dsm.Vocab, working string) func(label string) string {
	resolve := func(dir string) string {
		if filepath.IsAbs(dir) {
			return filepath.Clean(dir)
		}
		return filepath.Join(working, dir)
	}
	seen, spellings := map[string]bool{}, map[string][]string{} // of each directory
	for i := range known.Len() {
		path, ok := strings.CutPrefix(known.Label(i), o.Prefix)
		if dir, _ := filepath.Split(path); ok && !seen[dir] {
			seen[dir], spellings[resolve(dir)] = true, append(spellings[resolve(dir)], dir)
		}
	}
	return func(label string) string {
		dir, name := filepath.Split(label)
		for _, spelling := range spellings[resolve(dir)] {
			if _, ok := known.Index(o.Prefix + spelling + name); ok {
				return o.Prefix + spelling + name
			}
		}
		return o.Prefix + label
	}
}

func (m *Model) checkUpdatable() error {
	if m.lexicon.Terms == nil || m.counting.Kind == corpus.DocumentTerm {
		return nil
	}
	return fmt.Errorf("semspace: new text adds to the rows of a %s model, whose weights are not linear in the counts; "+
		"recount all the text and refit, with the model as a warm start: %w", m.counting.Kind, errors.ErrUnsupported)
}

// Absorb implements [dsm.Updater].
func (m *Model) Absorb(ctx context.Context, c dsm.Change) (_ dsm.Model, _ dsm.Move, err error) {
	if err := m.checkUpdatable(); err != nil {
		return nil, nil, err
	}
	updated := m.with(nil)
	if m.lexicon.Terms != nil {
		if c.Rows, err = updated.learnWords(ctx, c); err != nil {
			return nil, nil, err
		}
	}
	if updated.reduction, err = dsm.Update(ctx, m.reduction, c.Rows); err != nil {
		return nil, nil, err
	}
	return updated, nil, nil
}
