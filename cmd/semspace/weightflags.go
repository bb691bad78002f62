package main

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/weighting"
)

// weightFlags choose steps of package weighting, which run in the order of the fields.
type weightFlags struct {
	SelectBy  weighting.Criterion `group:"Selecting columns" placeholder:"NAME" help:"The measure of a column: ${criteria} (default frequency)."`
	SelectTop positiveInt         `group:"Selecting columns" placeholder:"N" help:"Keep the N best columns."`
	SelectMin float64             `group:"Selecting columns" placeholder:"X" help:"Keep columns that measure at least X."`
	SelectMax positiveFloat       `group:"Selecting columns" placeholder:"X" help:"Keep columns that measure at most X."`

	Score     string                `group:"Weighting" placeholder:"NAME" help:"${scores}. The last four take rows as documents."`
	Smoothing positiveFloat         `group:"Weighting" placeholder:"X" help:"Raise context frequencies to this power (default 1, but 0.75 for build's PPMI)."`
	Shift     positiveFloat         `group:"Weighting" placeholder:"K" help:"Multiply expected counts by K, as K negative samples do."`
	Signed    bool                  `group:"Weighting" help:"Keep negative association scores, as pmi always does. It may make the matrix dense."`
	TF        weighting.TF          `group:"Weighting" name:"tf" placeholder:"NAME" help:"For tfidf: ${tfs} (default raw)."`
	IDF       weighting.IDF         `group:"Weighting" name:"idf" placeholder:"NAME" help:"For tfidf: ${idfs} (default smooth-plus-one)."`
	Code      string                `group:"Weighting" placeholder:"XYZ" help:"For smart: the three letters (default nfc)."`
	Classical bool                  `group:"Weighting" help:"For log-entropy: divide by ln D, not ln(D + 1)."`
	Variant   weighting.BM25Variant `group:"Weighting" placeholder:"NAME" help:"For bm25: ${variants} (default lucene)."`
	K1        positiveFloat         `group:"Weighting" name:"k1" placeholder:"X" help:"For bm25: how slowly counts saturate (default 1.5)."`
	B         *float64              `group:"Weighting" name:"b" placeholder:"X" help:"For bm25: how much length matters (default 0.75)."`

	Transform weighting.Curve   `group:"Weighting" placeholder:"NAME" help:"Damp the scores: ${curves}."`
	Scale     weighting.Scaling `group:"Weighting" placeholder:"NAME" help:"Rescale the columns: ${scalings}."`
	Normalize string            `group:"Weighting" placeholder:"NORM" help:"Give rows unit length: l2, l1, max, any power p, or none."`
}

func scoreNames() []weighting.Score {
	return slices.Concat([]weighting.Score{"none", "ppmi"}, weighting.Scores(), []weighting.Score{"tfidf", "smart", "log-entropy", "bm25"})
}

// pipeline returns the steps that the flags ask for, which may be none.
func (f weightFlags) pipeline(ctx context.Context) (dsm.Pipeline, error) {
	steps, err := f.scoring()
	if err != nil {
		return nil, err
	}
	if f.Transform != "" {
		steps = append(steps, weighting.Transform{Curve: f.Transform})
	}
	if f.Scale != "" {
		steps = append(steps, weighting.Scale{Method: f.Scale})
	}
	if f.Normalize != "" && f.Normalize != "none" {
		var p positiveFloat
		norm := strings.ToLower(f.Normalize)
		power := cmp.Or(map[string]string{"max": "inf", "euclidean": "2", "manhattan": "1"}[norm], strings.TrimPrefix(norm, "l"))
		if p.UnmarshalText([]byte(power)) != nil {
			return nil, usagef("unknown --normalize %q: use l2, l1, max, a power above 0, or none", f.Normalize)
		}
		steps = append(steps, weighting.Normalize{P: float64(p)})
	}
	if err := rehearse(ctx, steps...); err != nil {
		return nil, err
	}
	selection := weighting.Select{By: f.SelectBy, Top: int(f.SelectTop), Min: f.SelectMin, Max: float64(f.SelectMax)}
	if selection == (weighting.Select{}) {
		return steps, nil
	}
	if selection == (weighting.Select{By: f.SelectBy}) {
		return nil, usagef("--select-by needs --select-top, --select-min or --select-max")
	}
	return slices.Insert(steps, 0, dsm.Reducer(selection)), rehearse(ctx, weighting.Select{By: f.SelectBy})
}

// scoring returns the step of --score, if there is one.
func (f weightFlags) scoring() (steps dsm.Pipeline, err error) {
	name, associates := cmp.Or(f.Score, "none"), false
	switch name {
	case "none":
	case "tfidf":
		steps = dsm.Pipeline{weighting.TFIDF{TF: f.TF, IDF: f.IDF}}
	case "smart":
		steps = dsm.Pipeline{weighting.SMART{Code: f.Code}}
	case "log-entropy":
		steps = dsm.Pipeline{weighting.LogEntropy{Classical: f.Classical}}
	case "bm25":
		steps = dsm.Pipeline{weighting.BM25{Variant: f.Variant, K1: float64(f.K1), B: f.B}}
	default:
		score := weighting.Score(name)
		if !slices.Contains(scoreNames(), score) {
			return nil, usagef("unknown --score %q: use one of %s", name, list(scoreNames()))
		}
		signed := f.Signed || score == weighting.PMI // or else it would be PPMI
		if score == "ppmi" {
			score = weighting.PMI
		}
		associates = true
		steps = dsm.Pipeline{weighting.Association{Score: score, Signed: signed, Smoothing: float64(f.Smoothing), Shift: float64(f.Shift)}}
	}
	return steps, checkScope("--score "+name,
		scoped{"--smoothing", f.Smoothing != 0, associates}, scoped{"--shift", f.Shift != 0, associates},
		scoped{"--signed", f.Signed, associates && name != "ppmi"},
		scoped{"--tf", f.TF != "", name == "tfidf"}, scoped{"--idf", f.IDF != "", name == "tfidf"},
		scoped{"--code", f.Code != "", name == "smart"}, scoped{"--classical", f.Classical, name == "log-entropy"},
		scoped{"--variant", f.Variant != "", name == "bm25"}, scoped{"--k1", f.K1 != 0, name == "bm25"}, scoped{"--b", f.B != nil, name == "bm25"})
}

// rehearse fits each reducer to a tiny matrix, so that a bad option is a wrong
// call at once and not a failure after the long work.
func rehearse(ctx context.Context, reducers ...dsm.Reducer) error {
	counts := mat.NewDense(3, 3, []float64{3, 1, 0, 1, 2, 1, 0, 1, 4})
	for _, r := range reducers {
		if _, err := r.Reduce(dsm.WithProgress(ctx, nil), counts); err != nil {
			return usageError{err}
		}
	}
	return nil
}
