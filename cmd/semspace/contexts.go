package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/similarity"
	"github.com/semspace/semspace/weighting"
)

type contextsCmd struct {
	Counts    string          `arg:"" help:"A matrix of counts, as count writes it, or - for standard input."`
	Words     []string        `arg:"" help:"Row labels, or numbers from 0 if there are none; - reads one from each line of standard input."`
	Number    positiveInt     `short:"n" default:"10" placeholder:"N" help:"The number of contexts (default 10)."`
	Shared    bool            `help:"Tell why two words are alike: list the contexts that add most to their cosine."`
	Score     weighting.Score `placeholder:"NAME" help:"ppmi, ${associations} (default simple-ll, but ppmi with --shared)."`
	Smoothing positiveFloat   `placeholder:"X" help:"Raise context frequencies to this power (default 1)."`
	Match     *regexp.Regexp  `placeholder:"REGEXP" help:"List only contexts whose labels match, as in '_N$'."`
	Read      readFlags       `embed:"" group:"Reading a matrix"`
}

func (cmd *contextsCmd) Run(ctx context.Context, c *console) error {
	if err := rehearse(ctx, cmd.association()); err != nil {
		return err
	}
	words, err := c.expandWords(ctx, cmd.Words, cmd.Read.Encoding)
	if err != nil {
		return err
	}
	if cmd.Shared && len(words) != 2 {
		return usagef("--shared needs two words, not %d", len(words))
	}
	if cmd.Read.isPlainNPZ(cmd.Counts) {
		if isModel, _ := dsm.HoldsModel(cmd.Counts); isModel { // reading will report what is wrong
			return fmt.Errorf("%s is a model, which does not keep its counts; give contexts a file from semspace count", cmd.Counts)
		}
	}
	return cmd.Read.withVectors(ctx, c, cmd.Counts, func(v dsm.Vectors) error {
		rows, unknown := findRows(v, words)
		if len(rows) == 0 || cmd.Shared && unknown != nil {
			return unknown
		}
		return errors.Join(cmd.list(ctx, c, v, rows), unknown)
	})
}

// association favours frequent contexts in a word's own list, where PMI would put the rarest first.
func (cmd *contextsCmd) association() weighting.Association {
	score := cmp.Or(cmd.Score, weighting.SimpleLL)
	if cmd.Score == "ppmi" || cmd.Score == "" && cmd.Shared {
		score = weighting.PMI
	}
	return weighting.Association{Score: score, Smoothing: float64(cmd.Smoothing)}
}

func (cmd *contextsCmd) list(ctx context.Context, c *console, v dsm.Vectors, rows []int) error {
	distinct := slices.Compact(slices.Sorted(slices.Values(rows)))
	t, err := tabulate(ctx, v, distinct, cmd.association())
	if err != nil {
		return fmt.Errorf("%s: %w", cmd.Counts, err)
	}
	_, cols := v.Dims()
	if t.keep, err = matchingLabels(cmd.Match, v.ColLabels(), cols); err != nil {
		return err
	}
	labels, within := make([]string, len(rows)), make([]int, len(rows))
	for i, row := range rows {
		labels[i] = v.RowLabels().Label(row)
		within[i], _ = slices.BinarySearch(distinct, row)
	}
	if cmd.Shared {
		why, err := t.shared(ctx, within[0], within[1], int(cmd.Number))
		if err != nil {
			return err
		}
		why.Words = [2]string(labels)
		if c.json {
			return c.printJSON(why)
		}
		out := c.newListing()
		out.add(why)
		return out.close()
	}
	out := c.newListing()
	for i, row := range within {
		out.add(profile{labels[i], t.top(row, int(cmd.Number))})
	}
	return out.close()
}

// A contextTable holds some rows of counts, what chance would give in their cells, and their scores.
type contextTable struct {
	observed, expected, scores *dsm.Matrix
	keep                       func(col int) bool // nil keeps all
}

func tabulate(ctx context.Context, v dsm.Vectors, rows []int, association weighting.Association) (t contextTable, err error) {
	counts, err := dsm.AsMatrix(ctx, v)
	if err != nil {
		return t, err
	}
	if _, _, values := counts.Raw(); !dsm.IsSparse(v) && slices.ContainsFunc(values, func(x float64) bool { return x < 0 }) {
		return t, errors.New("it has negative values, so it does not hold counts")
	}
	if t.observed, err = counts.Subset(ctx, dsm.ByIndex(rows), nil); err != nil { // the marginals stay those of the whole
		return t, err
	}
	weigh := func(a weighting.Association) (*dsm.Matrix, error) {
		model, err := a.Fit(ctx, t.observed)
		if err != nil {
			return nil, err
		}
		return dsm.AsMatrix(ctx, model.Vectors())
	}
	if t.scores, err = weigh(association); err != nil {
		return t, err
	}
	t.expected, err = weigh(weighting.Association{Func: func(cell weighting.Cell) float64 { return cell.E }, Smoothing: association.Smoothing})
	return t, err
}

func (t contextTable) allows(col int) bool { return t.keep == nil || t.keep(col) }

// top returns the n contexts of a row with the highest scores. The more frequent win ties.
func (t contextTable) top(row, n int) []scoredContext {
	contexts := []scoredContext{}
	t.scores.DoRowNonZero(row, func(_, j int, score float64) {
		if t.allows(j) {
			contexts = append(contexts, scoredContext{t.observed.ColLabels().Label(j), t.observed.At(row, j), t.expected.At(row, j), score})
		}
	})
	slices.SortStableFunc(contexts, func(a, b scoredContext) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(b.Observed, a.Observed))
	})
	return contexts[:min(len(contexts), n)]
}

func (t contextTable) shared(ctx context.Context, a, b, n int) (why likeness, err error) {
	index, err := similarity.New(ctx, t.scores, similarity.Cosine)
	if err != nil {
		return why, err
	}
	if why.Cosine, err = index.Score(similarity.Row(a), similarity.Row(b)); err != nil {
		return why, err
	}
	features, err := index.Shared(similarity.Row(a), similarity.Row(b), max(1, t.scores.NNZ()))
	why.Contexts = []sharedContext{}
	for _, f := range features {
		if t.allows(f.Column) && len(why.Contexts) < n {
			why.Contexts = append(why.Contexts, sharedContext{f.Label, [2]float64{f.A, f.B}, f.Contribution})
		}
	}
	return why, err
}

type profile struct {
	Word     string          `json:"word"`
	Contexts []scoredContext `json:"contexts"`
}

type scoredContext struct {
	Context  string  `json:"context"`
	Observed float64 `json:"observed"`
	Expected float64 `json:"expected"`
	Score    float64 `json:"score"`
}

func (p profile) lines(l *listing) {
	for _, c := range p.Contexts {
		l.line([]string{p.Word, c.Context}, c.Observed, c.Expected, c.Score)
	}
}

type likeness struct {
	Words    [2]string       `json:"words"`
	Cosine   float64         `json:"cosine"`
	Contexts []sharedContext `json:"contexts"`
}

type sharedContext struct {
	Context      string     `json:"context"`
	Scores       [2]float64 `json:"scores"`
	Contribution float64    `json:"contribution"`
}

func (k likeness) lines(l *listing) {
	for _, c := range k.Contexts {
		l.line([]string{k.Words[0], k.Words[1], c.Context}, c.Scores[0], c.Scores[1], c.Contribution)
	}
}
