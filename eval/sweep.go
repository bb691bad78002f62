package eval

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/corpus"
	"github.com/semspace/semspace/randproj"
	"github.com/semspace/semspace/svd"
	"github.com/semspace/semspace/weighting"
)

// Named is a value with the name that it has in the results.
type Named[T any] struct {
	Name  string
	Value T
}

// A Sweep takes several tests with every combination of some settings. It counts
// once for each window, weights once for each weighting, and finds one SVD for all
// ranks, powers and skips.
type Sweep struct {
	// Counting is as for [corpus.Count]. Each of the three lists after it that is
	// not empty takes the place of one field.
	Counting   corpus.Options
	Windows    []int
	Decays     []corpus.Decay
	Subsamples []float64

	// Weightings are applied to the counts. The default is PPMI with smoothing 0.75.
	Weightings []Named[dsm.Reducer]
	// Reducers are applied to the weights. The default is [svd.Exact]. It and
	// [svd.Randomized] are tried at all Ranks, Powers and Skips, and a
	// [randproj.Projection] at all Ranks. Any other is tried once, as it is, and an
	// empty [dsm.Pipeline] leaves the weights unreduced.
	Reducers []Named[dsm.Reducer]
	Ranks    []int     // the default is 300, or the smaller side of the matrix
	Powers   []float64 // the default is ½
	Skips    []int     // the default is 0; one that leaves nothing of a rank is not tried with it

	Tasks   []Named[Task]
	Options Options

	// Journal, if set, is a file that keeps each score as soon as it is known. A
	// later sweep takes from it what has the same counts, settings and task, so it
	// resumes an interrupted one, or extends its grid. A weighting, reducer or task
	// of your own is recognised by its name, type and JSON form.
	Journal string
}

// A Setting is one point of the grid. Fields that do not apply to its reducer are 0.
type Setting struct {
	Window    int          `json:"window"`
	Decay     corpus.Decay `json:"decay"`
	Subsample float64      `json:"subsample"`
	Weighting string       `json:"weighting"`
	Reducer   string       `json:"reducer"`
	Rank      int          `json:"rank"`
	Power     float64      `json:"power"`
	Skip      int          `json:"skip"`
}

// A Score is the result of one task.
type Score struct {
	Task      string    `json:"task"`
	Value     float64   `json:"value"`
	Items     int       `json:"items"`
	Missing   int       `json:"missing"`
	Treatment Treatment `json:"treatment"`
}

// A Trial is a setting with its score in each task.
type Trial struct {
	Setting
	Scores []Score `json:"scores"`
	Mean   float64 `json:"mean"`
}

// Run returns the trials in the order of the grid; after an error, those before it.
// It reads the sources once for each combination of window, decay and subsampling,
// so a [corpus.Reader] allows only one.
func (s Sweep) Run(ctx context.Context, sources ...corpus.Source) (_ []Trial, err error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	r := &sweepRun{Sweep: s}
	r.Weightings = orElse(s.Weightings, Named[dsm.Reducer]{"ppmi", weighting.PPMI{Smoothing: 0.75}})
	r.Reducers = orElse(s.Reducers, Named[dsm.Reducer]{"svd", svd.Exact{}})
	if r.journal, err = openJournal(s.Journal); err != nil {
		return nil, fmt.Errorf("eval: %w", err)
	}
	defer func() { err = errors.Join(err, r.journal.close()) }()
	for _, task := range s.Tasks {
		r.taskKeys = append(r.taskKeys, key{}.with(task, s.Options))
	}
	for _, o := range s.countings() {
		if err := r.count(ctx, o, sources); err != nil {
			return r.trials, err
		}
	}
	return r.trials, nil
}

// Validate reports the first fault that shows without the corpus.
func (s Sweep) Validate() error {
	noReducer := func(r Named[dsm.Reducer]) bool { return r.Value == nil }
	switch {
	case len(s.Tasks) == 0:
		return errors.New("eval: a sweep needs a task")
	case slices.ContainsFunc(s.Tasks, func(t Named[Task]) bool { return t.Value == nil }) || slices.ContainsFunc(slices.Concat(s.Weightings, s.Reducers), noReducer):
		return errors.New("eval: a task, weighting or reducer of the sweep is nil")
	case slices.Min(orElse(s.Ranks, 1)) < 1 || slices.Min(orElse(s.Skips, 0)) < 0:
		return errors.New("eval: ranks must be at least 1, and skips at least 0")
	case slices.Max(orElse(s.Skips, 0)) >= slices.Max(orElse(s.Ranks, defaultRank)):
		return fmt.Errorf("eval: skipping %d dimensions leaves nothing of any rank", slices.Max(s.Skips))
	case slices.ContainsFunc(s.Powers, func(p float64) bool { return math.IsNaN(p) || math.IsInf(p, 0) }):
		return errors.New("eval: powers must be finite")
	}
	for _, o := range s.countings() {
		if err := o.Validate(); err != nil {
			return err
		}
	}
	return s.Options.Validate()
}

const defaultRank = 300

func orElse[T any](list []T, only T) []T {
	if len(list) == 0 {
		return []T{only}
	}
	return list
}

func (s Sweep) countings() (all []corpus.Options) {
	o := s.Counting
	for _, o.Window = range orElse(s.Windows, s.Counting.Window) {
		for _, o.Decay = range orElse(s.Decays, s.Counting.Decay) {
			for _, o.Subsample = range orElse(s.Subsamples, s.Counting.Subsample) {
				all = append(all, o)
			}
		}
	}
	return all
}

// A stage makes vectors when they are first needed, so that nothing is computed
// for trials that the journal has.
type stage struct {
	key     key // of all that the vectors depend on
	vectors func() (dsm.Vectors, error)
}

type sweepRun struct {
	Sweep
	journal  *journal
	taskKeys []key
	trials   []Trial
}

func (r *sweepRun) count(ctx context.Context, o corpus.Options, sources []corpus.Source) error {
	counts, err := corpus.Count(ctx, o, sources...)
	if err != nil {
		return err
	}
	var ofCounts key
	if r.Journal != "" {
		ofCounts = keyOf(counts.Matrix)
	}
	rows, cols := counts.Matrix.Dims()
	ranks := orElse(r.Ranks, min(defaultRank, rows, cols))
	for _, w := range r.Weightings {
		weights := stage{ofCounts.with(w), sync.OnceValues(func() (dsm.Vectors, error) { return reduce(ctx, w.Value, counts.Matrix) })}
		for _, reducer := range r.Reducers {
			setting := Setting{Window: o.Window, Decay: o.Decay, Subsample: o.Subsample, Weighting: w.Name, Reducer: reducer.Name}
			for setting, reduced := range r.reductions(ctx, weights, reducer, ranks, setting) {
				if err := r.try(ctx, setting, reduced); err != nil {
					return fmt.Errorf("%+v: %w", setting, err)
				}
			}
		}
	}
	return nil
}

// reduce takes an empty pipeline as no change.
func reduce(ctx context.Context, r dsm.Reducer, v dsm.Vectors) (dsm.Vectors, error) {
	if steps, ok := r.(dsm.Pipeline); ok && len(steps) == 0 {
		return v, nil
	}
	model, err := r.Reduce(ctx, v)
	if err != nil {
		return nil, err
	}
	return model.Vectors(), nil
}

// reductions yields every setting of one reducer.
func (r *sweepRun) reductions(ctx context.Context, weights stage, reducer Named[dsm.Reducer], ranks []int, s Setting) iter.Seq2[Setting, stage] {
	whole := func(reducer dsm.Reducer) func() (dsm.Vectors, error) {
		return func() (dsm.Vectors, error) {
			v, err := weights.vectors()
			if err != nil {
				return nil, err
			}
			return reduce(ctx, reducer, v)
		}
	}
	return func(yield func(Setting, stage) bool) {
		offer := func(vectors func() (dsm.Vectors, error)) bool {
			return yield(s, stage{weights.key.with(reducer, s.Rank, s.Power, s.Skip), vectors})
		}
		var fit func(context.Context, mat.Matrix) (*svd.Model, error)
		switch method := reducer.Value.(type) {
		case svd.Exact:
			method.Rank, method.Share, method.Skip = slices.Max(ranks), 0, 0
			fit = method.Fit
		case svd.Randomized:
			method.Rank, method.Share, method.Skip = slices.Max(ranks), 0, 0
			fit = method.Fit
		case randproj.Projection:
			for _, s.Rank = range ranks {
				if method.Dims, method.Distortion = s.Rank, 0; !offer(whole(method)) {
					return
				}
			}
			return
		default:
			offer(whole(method))
			return
		}
		factors := sync.OnceValues(func() (*svd.Model, error) {
			v, err := weights.vectors()
			if err != nil {
				return nil, err
			}
			return fit(ctx, v)
		})
		for _, s.Rank = range ranks {
			for _, s.Power = range orElse(r.Powers, 0.5) {
				for _, s.Skip = range orElse(r.Skips, 0) {
					if s.Skip < s.Rank && !offer(func() (dsm.Vectors, error) { return cut(ctx, factors, s) }) {
						return
					}
				}
			}
		}
	}
}

// cut takes the vectors of one setting from a shared SVD.
func cut(ctx context.Context, factors func() (*svd.Model, error), s Setting) (dsm.Vectors, error) {
	model, err := factors()
	if err == nil {
		model, err = model.WithRank(s.Rank)
	}
	if err == nil {
		model, err = model.WithPower(s.Power)
	}
	if err == nil {
		model, err = model.WithSkip(s.Skip)
	}
	if err != nil {
		return nil, err
	}
	return model.Space(ctx)
}

// try scores one setting in every task.
func (r *sweepRun) try(ctx context.Context, setting Setting, reduced stage) error {
	evaluator := sync.OnceValues(func() (*Evaluator, error) {
		v, err := reduced.vectors()
		if err != nil {
			return nil, err
		}
		return New(ctx, v, r.Options)
	})
	trial := Trial{Setting: setting}
	for i, task := range r.Tasks {
		score, err := r.journal.remember(reduced.key.with(r.taskKeys[i]), setting, func() (Score, error) {
			e, err := evaluator()
			if err != nil {
				return Score{}, err
			}
			value, c, err := task.Value.Score(ctx, e)
			if err != nil {
				return Score{}, fmt.Errorf("%s: %w", task.Name, err)
			}
			return Score{task.Name, value, c.Items, c.Missing, c.Treatment}, nil
		})
		if err != nil {
			return err
		}
		trial.Scores, trial.Mean = append(trial.Scores, score), trial.Mean+score.Value/float64(len(r.Tasks))
	}
	r.trials = append(r.trials, trial)
	dsm.Report(ctx, dsm.Progress{Stage: "sweep", Done: int64(len(r.trials))})
	return ctx.Err()
}
