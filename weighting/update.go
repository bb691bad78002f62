package weighting

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
)

var _ dsm.Updater = (*Model)(nil)

// Absorb implements [dsm.Updater]. Known columns keep their statistics, since the
// earlier rows cannot be weighted again. A new column gets those that a fit to
// all rows would give it, the earlier ones being empty there.
//
// Association scores, and the steps that prepare counts for them, take no update.
// Centring takes no new columns, and only [Normalize] can follow a step that
// moves the earlier rows, as an SVD does.
func (m *Model) Absorb(ctx context.Context, c dsm.Change) (dsm.Model, dsm.Move, error) {
	if err := m.checkUpdate(c); err != nil {
		return nil, nil, err
	}
	updated := *m
	if err := updated.addColumns(ctx, c); err != nil {
		return nil, nil, err
	}
	var moved dsm.Move
	if c.Moved != nil { // a move and a normalisation commute, but for the length
		moved = func(ctx context.Context, before dsm.Vectors) (dsm.Vectors, error) {
			after, err := c.Moved(ctx, before)
			if err != nil {
				return nil, err
			}
			return m.Project(ctx, after)
		}
	}
	if m.vectors == nil {
		return &updated, moved, nil
	}
	more, err := updated.Project(ctx, c.Rows)
	if err == nil && moved != nil {
		updated.vectors, err = moved(ctx, m.vectors)
	}
	if err == nil {
		updated.vectors, err = dsm.AppendRows(ctx, updated.vectors, more)
	}
	if err != nil {
		return nil, nil, err
	}
	return &updated, nil, nil
}

func (m *Model) checkUpdate(c dsm.Change) error {
	switch m.step.(type) {
	case Normalize:
		return nil
	case TFIDF, SMART, LogEntropy, BM25, Transform, Scale, Select:
		if c.Moved != nil {
			return m.refuse("follows one whose vectors change with an update")
		}
		return nil
	}
	return m.refuse("is not linear in the counts, for new ones change the weight of every earlier cell")
}

func (m *Model) refuse(why string) error {
	return fmt.Errorf("weighting: the %s step %s; recount and refit, with the model as a warm start: %w", m.step.kind(), why, errors.ErrUnsupported)
}

// addColumns gives m, which is a copy, the layout and statistics that c.Rows need.
func (m *Model) addColumns(ctx context.Context, c dsm.Change) error {
	if m.layout.dense {
		if l, err := m.layout.extended(c.Rows); err != nil || l.cols == m.layout.cols {
			return err
		}
		return m.refuse("was fitted to dense vectors, and takes no new columns")
	}
	rows, err := dsm.AsMatrix(ctx, c.Rows)
	if err != nil {
		return err
	}
	old := *m
	if m.layout, err = old.layout.extended(rows); err != nil {
		return err
	}
	scale, _ := m.step.(Scale)
	switch {
	case scale.centres() && m.layout.cols > old.layout.cols:
		return m.refuse("centres the columns, so a new one would change every earlier row")
	case scale.centres():
		m.layout = old.layout
		return nil
	case m.stats.weights == nil && m.stats.kept == nil:
		return nil
	case c.Known == 0:
		return m.refuse("has let go of its rows, and no longer knows their number")
	}
	in, err := m.layout.after(ctx, c.Known, rows)
	if err == nil && m.step.needsCounts() {
		err = checkCounts(rows)
	}
	if err != nil {
		return err
	}
	if selection, ok := m.step.(Select); ok {
		m.stats.kept, err = selection.admit(ctx, in, old)
		return err
	}
	if m.stats, err = m.step.learn(ctx, in); err == nil {
		m.keepStatistics(old)
	}
	return err
}

// extended returns the layout that also has the columns of rows. A label without
// cells is left out, so that it is still new when its first cells come.
func (l layout) extended(rows mat.Matrix) (_ layout, err error) {
	_, cols := rows.Dims()
	var labels *dsm.Vocab
	if v, ok := rows.(dsm.Vectors); ok {
		labels = v.ColLabels()
	}
	var filled []int32
	sparse, isSparse := rows.(*dsm.Matrix)
	if isSparse {
		_, filled, _ = sparse.Raw()
	}
	if l.labels == nil {
		if l.cols = max(l.cols, cols); l.used != nil {
			l.used = slices.Compact(slices.Sorted(slices.Values(slices.Concat(l.used, filled))))
		}
		return l, nil
	}
	hasCells := make([]bool, cols)
	for _, j := range filled {
		hasCells[j] = true
	}
	var fresh []string
	for j := range labels.Len() {
		if _, known := l.labels.Index(labels.Label(j)); !known && (hasCells[j] || !isSparse) {
			fresh = append(fresh, labels.Label(j))
		}
	}
	if fresh != nil {
		l.cols += len(fresh)
		l.labels, err = dsm.NewVocab(append(l.labels.Labels(), fresh...))
	}
	return l, err
}

// after lays rows out below so many empty ones, which is all that the earlier
// rows are to a new column.
func (l layout) after(ctx context.Context, empty int, rows *dsm.Matrix) (*input, error) {
	matched, err := dsm.MatchColumns(ctx, rows, l.cols, l.labels)
	if err != nil {
		return nil, err
	}
	offsets, columns, values := matched.Raw()
	offsets = append(make([]int, empty), offsets...)
	padded, err := dsm.NewMatrix(len(offsets)-1, l.cols, offsets, slices.Clone(columns), slices.Clone(values))
	if err != nil {
		return nil, err
	}
	return l.sparseInput(padded), nil
}

// keepStatistics overwrites what m has learned about the columns that old knew.
func (m *Model) keepStatistics(old Model) {
	m.stats.size = old.stats.size
	slots := m.layout.slotsOf(old.layout.used)
	if old.layout.used == nil {
		slots = old.layout.everyColumn()
	}
	erases := erasesTerms(m.step)
	for from, to := range slots {
		if weight := old.stats.weights[from]; weight != 0 || erases {
			m.stats.weights[to] = weight
		}
	}
}

// erasesTerms reports whether a term that occurs may weigh 0. If not, that weight
// marks a column that has been empty so far, and is as good as new.
func erasesTerms(s step) bool {
	switch o := s.(type) {
	case TFIDF:
		return o.IDF == PlainIDF || o.IDF == SmoothIDF
	case SMART:
		return o.code()[1] == 'f' || o.code()[1] == 'p'
	case LogEntropy:
		return o.Classical
	case BM25:
		return cmp.Or(o.Variant, Lucene) != Lucene
	}
	return false
}

// admit returns the columns that old kept, and the best new ones within the
// bounds for which Top leaves room.
func (o Select) admit(ctx context.Context, in *input, old Model) ([]int32, error) {
	kept := old.stats.kept
	if o.By == Information || len(kept) == o.Top { // information depends on the earlier cells
		return kept, nil
	}
	scores, err := o.scores(ctx, in)
	if err != nil {
		return nil, err
	}
	var fresh []int32
	for slot, score := range scores {
		j := int32(slot)
		if in.used != nil && slot < len(in.used) {
			j = in.used[slot]
		}
		if o.By == Variance {
			score *= score
		}
		if int(j) >= old.layout.cols && score > 0 && o.Min <= score && (o.Max == 0 || score <= o.Max) {
			fresh = append(fresh, j)
		}
	}
	if room := o.Top - len(kept); o.Top > 0 && room < len(fresh) {
		score := func(j int32) float64 { return scores[in.slotsOf([]int32{j})[0]] }
		slices.SortStableFunc(fresh, func(a, b int32) int { return cmp.Compare(score(b), score(a)) })
		fresh = fresh[:room]
		slices.Sort(fresh)
	}
	return slices.Concat(kept, fresh), nil
}
