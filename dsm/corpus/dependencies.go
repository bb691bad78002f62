package corpus

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/semspace/semspace/dsm"
)

// A syntacticFeature is a term at the other end of a relation.
type syntacticFeature struct {
	term, relation int32
	inverse        bool // the term is the head
}

// countDependencies counts each arc from both of its ends.
func countDependencies(ctx context.Context, t *text, l *layout) (*dsm.Matrix, error) {
	var rows, cols []int32
	var labels []string
	var frequency []int
	numbers := map[syntacticFeature]int32{}
	add := func(target int32, f syntacticFeature) {
		if l.target[target] == none || l.feature[f.term] == none {
			return
		}
		j, ok := numbers[f]
		if !ok {
			j = int32(len(labels))
			numbers[f], labels, frequency = j, append(labels, f.label(t)), append(frequency, 0)
		}
		frequency[j]++
		rows, cols = append(rows, l.target[target]), append(cols, j)
	}
	for k, arcs := range t.arcs {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for _, a := range arcs {
			add(a.head, syntacticFeature{a.dependent, a.relation, false})
			add(a.dependent, syntacticFeature{a.head, a.relation, true})
		}
		dsm.Report(ctx, dsm.Progress{Stage: "count", Done: int64(k + 1), Total: int64(len(t.arcs))})
	}

	order := make([]int32, len(labels))
	for j := range order {
		order[j] = int32(j)
	}
	slices.SortFunc(order, func(a, b int32) int {
		return cmp.Or(cmp.Compare(frequency[b], frequency[a]), strings.Compare(labels[a], labels[b]))
	})
	column, sorted := positions(order, len(order)), make([]string, len(order))
	for j, label := range labels {
		sorted[column[j]] = label
	}
	for k, j := range cols {
		cols[k] = column[j]
	}
	features, err := dsm.NewVocab(sorted)
	if err != nil {
		return nil, err
	}
	m, err := dsm.FromTriplets(l.targets.Len(), features.Len(), rows, cols, slices.Repeat([]float64{1}, len(rows)))
	if err != nil {
		return nil, err
	}
	return m.WithLabels(l.targets, features)
}

func (f syntacticFeature) label(t *text) string {
	label := string(t.terms.key(f.term)) + "/" + string(t.terms.key(f.relation))
	if f.inverse {
		label += "-1"
	}
	return label
}
