package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace"
	"github.com/semspace/semspace/bench/internal/harness"
	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/corpus"
	"github.com/semspace/semspace/dsm/format"
	"github.com/semspace/semspace/eval"
	"github.com/semspace/semspace/svd"
)

// dataVariable names the folder of people's judgements, which are not ours to pass on.
const dataVariable = "SEMSPACE_BENCH_DATA"

// qualityRows returns no rows without that folder.
func qualityRows() []harness.Row {
	if os.Getenv(dataVariable) == "" {
		return nil
	}
	// Each side runs in a folder of its own, and inherits the variable.
	harness.Do(os.Setenv(dataVariable, harness.Must(filepath.Abs(os.Getenv(dataVariable)))))
	vectors := &harness.Input{File: "dict-build.bin", From: []*harness.Input{dictText}, Build: func(ctx context.Context, path string, from []string) error {
		model := harness.Must(semspace.Build(ctx, semspace.Options{}, corpus.Files(from[0])))
		return format.WriteFile(ctx, path, model.Vectors(), format.WriteOptions{Format: format.Word2VecBinary})
	}}
	gensim := func(name, job string) []harness.Peer {
		return []harness.Peer{{Name: name, Script: "quality.py " + job, Needs: "gensim"}}
	}
	return []harness.Row{
		{Name: "eval/analogies", Inputs: []*harness.Input{vectors}, Target: 10, Ours: solveAnalogies, Peers: gensim("gensim", "analogies"), Check: checkAnalogies},
		{Name: "eval/lee", Target: 2, Warm: true, Ours: placeLee, Peers: gensim("gensim LSI", "lee"), Check: checkLee},
		{Name: "build/dict", Inputs: []*harness.Input{dictText}, Target: 30, Ours: buildModel, Peers: gensim("gensim skip-gram", "skip-gram 20"), Check: checkModel},
	}
}

func dataPath(name string) string { return filepath.Join(os.Getenv(dataVariable), name) }

func readTest[T any](name string, read func(io.Reader, eval.ReadOptions) (T, error)) T {
	file := harness.Must(os.Open(dataPath(name)))
	defer file.Close()
	return harness.Must(read(file, eval.ReadOptions{}))
}

func solveAnalogies(t *harness.Trial) {
	v := harness.Must(format.ReadFile(t.Ctx, t.Inputs[0], format.ReadOptions{Format: format.Word2VecBinary}))
	var r eval.AnalogiesResult
	t.Time(func() { // gensim reads the questions within its call too
		test := readTest("analogy/questions-words.txt", eval.ReadAnalogies)
		r = harness.Must(harness.Must(eval.New(t.Ctx, v, eval.Options{})).Analogies(t.Ctx, test))
	})
	var correct, scored []int
	for _, s := range r.Sections {
		correct, scored = append(correct, s.Correct), append(scored, s.Scored())
	}
	harness.Save(t, "correct", correct)
	harness.Save(t, "scored", scored)
}

// checkAnalogies allows for two near ties, which float32 may decide the other way.
func checkAnalogies(t *harness.Trial) harness.Verdict {
	other := t
	if len(t.Peers) > 0 {
		other = t.Peers[0]
	}
	correct, scored := t.Load("correct"), t.Load("scored")
	apart := floats.Distance(correct, other.Load("correct"), 1)
	return harness.Verdict{
		OK:     apart <= 2 && floats.Equal(scored, other.Load("scored")),
		Detail: fmt.Sprintf("%.0f of %.0f right, %.0f apart by section", floats.Sum(correct), floats.Sum(scored), apart),
	}
}

const leeRank = 200

func placeLee(t *harness.Trial) {
	rated := corpus.Files(dataPath("documents/lee.cor"))
	rated.Encoding = "latin1"
	var v dsm.Vectors
	t.Time(func() {
		o := semspace.Options{Counting: corpus.Options{Kind: corpus.DocumentTerm, MinCount: 1}, SVD: svd.Exact{Rank: leeRank}}
		v = harness.Must(harness.Must(semspace.Build(t.Ctx, o, corpus.Files(dataPath("documents/lee_background.cor")))).Embed(t.Ctx, rated))
	})
	harness.Save(t, "vectors", v.(*dsm.Space).Raw())
}

func checkLee(t *harness.Trial) harness.Verdict {
	ratings := harness.Must(format.ReadFile(t.Ctx, dataPath("documents/similarities0-1.txt"), format.ReadOptions{Format: format.Table}))
	score := func(side *harness.Trial) eval.RatingsResult {
		v := harness.Must(dsm.AsSpace(t.Ctx, mat.NewDense(50, leeRank, side.Load("vectors"))))
		return harness.Must(harness.Must(eval.New(t.Ctx, v, eval.Options{})).Documents(t.Ctx, ratings))
	}
	r, best := score(t), math.Inf(-1)
	for _, peer := range t.Peers {
		best = max(best, score(peer).Pearson.Value)
	}
	return harness.Verdict{OK: r.Pearson.High >= best, Detail: fmt.Sprintf("r %.3f, ρ %.3f", r.Pearson.Value, r.Spearman.Value)}
}

// buildModel does what semspace build does, from the text to the saved model.
func buildModel(t *harness.Trial) {
	t.Time(func() {
		harness.Do(harness.Must(semspace.Build(t.Ctx, semspace.Options{}, corpus.Files(t.Inputs[0]))).Save(t.Ctx, "model.npz"))
	})
}

// checkModel holds only our side to a score: the peer's is what it is compared with.
func checkModel(t *harness.Trial) harness.Verdict {
	path, least := filepath.Join(t.Dir, "model.npz"), 0.71
	if !exists(path) {
		path, least = filepath.Join(t.Dir, "vectors.bin"), 0
	}
	e := harness.Must(eval.New(t.Ctx, harness.Must(format.ReadFile(t.Ctx, path, format.ReadOptions{})), eval.Options{}))
	sets, mean := []string{"wordsim353", "men3k", "simlex999", "rg65", "mturk771"}, 0.0
	var each []string
	for _, name := range sets {
		rho := harness.Must(e.Ratings(t.Ctx, readTest("similarity/"+name+".tsv", eval.ReadRatings))).Spearman.Value
		mean, each = mean+rho/float64(len(sets)), append(each, fmt.Sprintf("%.3f", rho))
	}
	return harness.Verdict{OK: mean >= least, Detail: fmt.Sprintf("mean ρ %.3f (%s)", mean, strings.Join(each, ", "))}
}
