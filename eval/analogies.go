package eval

import (
	"context"
	"slices"

	"github.com/semspace/semspace/similarity"
)

// An Analogy states that A is to B as C is to D.
type Analogy struct{ Section, A, B, C, D string }

// Analogies are a test such as that of Mikolov et al. (2013).
type Analogies []Analogy

// Score implements [Task] with the accuracy.
func (a Analogies) Score(ctx context.Context, e *Evaluator) (float64, Coverage, error) {
	result, err := e.Analogies(ctx, a)
	return result.Accuracy.Value, result.Coverage, err
}

// An AnalogiesResult has the answers to all questions, and to those of each section.
type AnalogiesResult struct {
	Answers
	Sections []Section // in order of appearance
}

// A Section is the answers to one kind of analogy.
type Section struct {
	Name string
	Answers
}

// Analogies seeks D among all rows but those of A, B and C. Unless
// [Options.Verbatim] is set, rows that differ only in case count as one word.
func (e *Evaluator) Analogies(ctx context.Context, test Analogies) (AnalogiesResult, error) {
	items, sections := make([][]string, len(test)), map[string][]int{}
	var names []string
	for i, q := range test {
		if items[i] = []string{q.A, q.B, q.C, q.D}; sections[q.Section] == nil {
			names = append(names, q.Section)
		}
		sections[q.Section] = append(sections[q.Section], i)
	}
	rows, coverage := e.lookUp(items, e.options.Candidates)
	if err := e.need(1, coverage, "questions"); err != nil {
		return AnalogiesResult{}, err
	}
	right, err := e.solve(ctx, rows)
	if err != nil {
		return AnalogiesResult{}, err
	}
	var result AnalogiesResult
	total := 0
	for _, name := range names {
		correct, part := 0, Coverage{Items: len(sections[name]), Treatment: coverage.Treatment}
		listed := map[string]bool{}
		for _, i := range sections[name] {
			if right[i] {
				correct++
			} else if !covered(rows[i]) {
				part.Missing++
			}
			for k, word := range items[i] {
				if rows[i][k] == unknown && !listed[word] {
					listed[word], part.Unknown = true, append(part.Unknown, word)
				}
			}
		}
		result.Sections, total = append(result.Sections, Section{name, newAnswers(correct, part)}), total+correct
	}
	result.Answers = newAnswers(total, coverage)
	return result, nil
}

// solve reports which questions get the right answer.
func (e *Evaluator) solve(ctx context.Context, rows [][]int) (right []bool, err error) {
	index, labels := e.index, e.vectors.RowLabels()
	if index.Measure() != similarity.Cosine {
		if index, err = similarity.New(ctx, e.vectors, similarity.Cosine); err != nil {
			return nil, err
		}
	}
	var open []int
	for i := range rows {
		if covered(rows[i]) {
			open = append(open, i)
		}
	}
	search := similarity.Options{K: 1}
	if limit := e.options.Candidates; limit > 0 {
		search.Keep = func(row int) bool { return row < limit }
	}
	// A question whose best answers only respell its own words is asked again, for more.
	for right = make([]bool, len(rows)); len(open) > 0; search.K *= 8 {
		questions := make([]similarity.Analogy, len(open))
		for k, i := range open {
			questions[k] = similarity.Analogy{A: labels.Label(rows[i][0]), B: labels.Label(rows[i][1]), C: labels.Label(rows[i][2])}
		}
		answers, err := index.Analogies(ctx, questions, e.options.Analogy, search)
		if err != nil {
			return nil, err
		}
		var again []int
		for k, i := range open {
			best := slices.IndexFunc(answers[k], func(n similarity.Neighbor) bool { return !e.isAmong(n.Row, rows[i][:3]) })
			if best >= 0 {
				right[i] = e.isAmong(answers[k][best].Row, rows[i][3:])
			} else if len(answers[k]) == search.K {
				again = append(again, i)
			}
		}
		open = again
	}
	return right, nil
}

// isAmong reports whether a row has the same word as one of the others.
func (e *Evaluator) isAmong(row int, others []int) bool {
	if e.options.Verbatim {
		return slices.Contains(others, row)
	}
	labels := e.vectors.RowLabels()
	word := fold(labels.Label(row))
	return slices.ContainsFunc(others, func(other int) bool { return fold(labels.Label(other)) == word })
}
