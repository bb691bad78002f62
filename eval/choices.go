package eval

import (
	"context"
	"fmt"
	"math"
	"slices"
)

// A Choice asks which of several words is closest in meaning to a target.
type Choice struct {
	Target, Answer string
	Distractors    []string
}

// Choices are a test such as the TOEFL synonym questions.
type Choices []Choice

// Score implements [Task] with the accuracy.
func (c Choices) Score(ctx context.Context, e *Evaluator) (float64, Coverage, error) {
	result, err := e.Choices(ctx, c)
	return result.Accuracy.Value, result.Coverage, err
}

// Answers tell how many questions were answered rightly.
type Answers struct {
	Correct  int
	Accuracy Estimate // the share of the scored questions, with Wilson's interval
	Coverage
}

func newAnswers(correct int, c Coverage) Answers {
	c = c.withoutZero()
	return Answers{correct, proportion(correct, c.Scored()), c}
}

// Choices answers each question with the option that is closest to the target. A
// tie is wrong. A question is missing if any of its words is, since it would be
// easier without a distractor.
func (e *Evaluator) Choices(ctx context.Context, test Choices) (Answers, error) {
	items := make([][]string, len(test))
	for i, q := range test {
		if len(q.Distractors) == 0 {
			return Answers{}, fmt.Errorf("eval: the question about %q has no distractors", q.Target)
		}
		items[i] = append([]string{q.Target, q.Answer}, q.Distractors...)
	}
	rows, coverage := e.lookUp(items, 0)
	var pairs [][2]int
	var starts []int // of the pairs of each question that can be answered
	for _, words := range rows {
		if !covered(words[:2]) || coverage.Treatment == Skip && !covered(words) {
			continue
		}
		starts = append(starts, len(pairs))
		for _, option := range words[1:] {
			if option != unknown {
				pairs = append(pairs, [2]int{words[0], option})
			}
		}
	}
	if len(starts) == 0 {
		return Answers{}, e.need(1, coverage, "questions")
	}
	scores, err := e.scores(ctx, pairs)
	if err != nil {
		return Answers{}, err
	}
	correct := 0
	for _, start := range slices.Backward(starts) {
		rival := math.Inf(-1)
		for _, score := range scores[start+1:] {
			rival = max(rival, e.sign()*score)
		}
		if e.sign()*scores[start] > rival {
			correct++
		}
		scores = scores[:start]
	}
	return newAnswers(correct, coverage), nil
}
