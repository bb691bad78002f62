package semspace_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace"
	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/corpus"
	"github.com/semspace/semspace/randproj"
	"github.com/semspace/semspace/svd"
	"github.com/semspace/semspace/weighting"
)

// onTopics returns documents first to last, each on one of so many topics.
func onTopics(first, last, topics int) corpus.Source {
	var all []corpus.Document
	for i := first; i < last; i++ {
		rng := rand.New(rand.NewPCG(uint64(i), 1))
		var text strings.Builder
		for range 20 {
			fmt.Fprintf(&text, "t%dw%d common%d ", i%topics, rng.IntN(30), rng.IntN(200))
		}
		all = append(all, corpus.Document{ID: fmt.Sprint("d", i), Text: text.String()})
	}
	return corpus.Documents(all...)
}

func saved(t *testing.T, m dsm.Model) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := dsm.WriteModel(t.Context(), &file, m); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func reloaded(t *testing.T, m *semspace.Model) *semspace.Model {
	t.Helper()
	file := saved(t, m)
	return must(semspace.Wrap(must(dsm.ReadModel(t.Context(), bytes.NewReader(file), int64(len(file)), semspace.Decoders()))))
}

// gap returns the distance between the first rows of a and all of b, relative to b.
func gap(a, b mat.Matrix) float64 {
	rows, cols := b.Dims()
	var difference mat.Dense
	difference.Sub(mat.DenseCopyOf(a).Slice(0, rows, 0, cols), b)
	return mat.Norm(&difference, 2) / mat.Norm(b, 2)
}

func gram(v mat.Matrix) *mat.Dense {
	var g mat.Dense
	dense := mat.DenseCopyOf(v)
	g.Mul(dense, dense.T())
	return &g
}

func TestUpdateIsCloseToARefit(t *testing.T) {
	ctx, o := t.Context(), documents
	o.SVD.Rank, o.Weighting = 8, dsm.Pipeline{weighting.TFIDF{}, weighting.Normalize{}}
	old, more := onTopics(0, 400, 4), onTopics(400, 500, 5) // the fifth topic has only new words
	refit := must(semspace.Build(ctx, o, old, more))
	for _, batch := range []int{0, 30} {
		updated := reloaded(t, must(reloaded(t, must(semspace.Build(ctx, o, old))).Update(ctx, semspace.UpdateOptions{Batch: batch}, more)))
		if !updated.Vectors().RowLabels().Equal(refit.Vectors().RowLabels()) {
			t.Fatal("the documents differ from those of a refit")
		}
		got, _ := dsm.Step[*svd.Model](updated)
		want, _ := dsm.Step[*svd.Model](refit)
		if !floats.EqualApprox(got.Values()[:5], want.Values()[:5], 0.05) {
			t.Errorf("batch %d: values %.3f, want %.3f", batch, got.Values(), want.Values())
		}
		if d := gap(gram(must(got.WithRank(5)).Vectors()), gram(must(want.WithRank(5)).Vectors())); d > 0.05 {
			t.Errorf("batch %d: the similarities are off by %.3f", batch, d)
		}
		for _, found := range must(updated.Search(ctx, "t4w1 t4w2 t4w3", 10)) {
			if i := must(dsm.FindRow(updated.Vectors(), found.Label)); i < 400 || i%5 != 4 {
				t.Errorf("batch %d: the new topic finds %s", batch, found.Label)
			}
		}
	}
}

// With no statistic to freeze and no dimension dropped, nothing is approximate.
func TestUpdateOfALosslessChainIsARefit(t *testing.T) {
	ctx := t.Context()
	repeated := func(n int) corpus.Source { // of rank 3
		return corpus.Strings(slices.Repeat([]string{"a a b", "b c", "a d d d"}, n)...)
	}
	more := corpus.Documents(corpus.Document{ID: "x", Text: "a a b"}, corpus.Document{ID: "y", Text: "b c"})
	exact := svd.Exact{Rank: 3, Power: new(0.5)}
	for name, chain := range map[string]dsm.Pipeline{
		"no SVD":        {weighting.Normalize{}},
		"projection":    {randproj.Projection{Dims: 50}},
		"SVD":           {exact},
		"projected SVD": {randproj.Projection{Dims: 50}, exact},
		"unit vectors":  {exact, weighting.Normalize{}},
		"aligned":       {exact, weighting.Normalize{}, svd.Align{To: must(dsm.NewSpace(3, 3, []float32{0, 1, 0, 1, 0, 0, 0, 0, 1}))}},
	} {
		o := semspace.Options{Counting: documents.Counting, Weighting: weighting.Transform{}, Reducer: chain}
		updated := must(reloaded(t, must(semspace.Build(ctx, o, repeated(2)))).Update(ctx, semspace.UpdateOptions{}, more))
		if d := gap(gram(updated.Vectors()), gram(must(semspace.Build(ctx, o, repeated(2), more)).Vectors())); d > 1e-5 {
			t.Errorf("%s: the similarities are off by %g", name, d)
		}
		if d := gap(updated.Vectors(), must(reloaded(t, updated).Embed(ctx, repeated(2), more))); d > 1e-5 {
			t.Errorf("%s: the documents project %g away from their vectors", name, d)
		}
	}
}

func TestAlignedUpdatesStayComparable(t *testing.T) {
	ctx, o := t.Context(), documents
	o.SVD.Rank = 4
	first := must(semspace.Build(ctx, o, onTopics(0, 400, 4)))
	plain, aligned := first, must(first.Align(ctx, first.Vectors()))
	for from := 400; from < 520; from += 40 {
		plain = must(plain.Update(ctx, semspace.UpdateOptions{}, onTopics(from, from+40, 3)))
		aligned = reloaded(t, must(must(aligned.Update(ctx, semspace.UpdateOptions{}, onTopics(from, from+40, 3))).Align(ctx, first.Vectors())))
	}
	if with, without := gap(aligned.Vectors(), first.Vectors()), gap(plain.Vectors(), first.Vectors()); with > 0.03 || without < 0.3 {
		t.Errorf("the old documents moved by %.3f, and by %.3f without alignment", with, without)
	}
	if d := gap(gram(aligned.Vectors()), gram(plain.Vectors())); d > 0.01 {
		t.Errorf("alignment changed the similarities by %.3f", d)
	}
}

func TestUpdateKeepsToTheFrequencyLimits(t *testing.T) {
	ctx := t.Context()
	texts := []string{"the cat cat sat", "the dog dog sat", "the cat dog", "the end"}
	updates := []string{"the owl owl bat", "bat eel", "!"}
	for _, c := range []struct {
		limits corpus.Options
		want   string
	}{
		{corpus.Options{}, "bat cat dog eel end owl sat the"},
		{corpus.Options{MinCount: 2}, "bat cat dog owl sat the"},
		{corpus.Options{MinDocs: 2}, "bat cat dog sat the"},
		{corpus.Options{MaxDocShare: 0.6}, "bat cat dog eel end owl sat"},
		{corpus.Options{MaxCount: 3, StopWords: []string{"eel"}}, "bat cat dog end owl sat"},
		{corpus.Options{MaxTerms: 6}, "cat dog end owl sat the"},
		{corpus.Options{MinCount: 9, Features: []string{"cat", "eel"}}, "cat eel"},
	} {
		c.limits.Kind = corpus.DocumentTerm
		model := must(semspace.Build(ctx, semspace.Options{Counting: c.limits, Reducer: weighting.Transform{}}, corpus.Strings(texts...)))
		for i, text := range updates {
			model = reloaded(t, must(model.Update(ctx, semspace.UpdateOptions{Prefix: fmt.Sprint(i, "/"), Batch: 1}, corpus.Strings(text))))
		}
		if got := strings.Join(slices.Sorted(slices.Values(model.Vectors().ColLabels().Labels())), " "); got != c.want {
			t.Errorf("%+v: the words are %s, want %s", c.limits, got, c.want)
		}
	}
}

func TestARareWordJoinsOnItsSecondOccurrence(t *testing.T) {
	ctx := t.Context()
	model := must(semspace.Build(ctx, documents, onTopics(0, 400, 4), corpus.Strings("yak")))
	model = must(model.Update(ctx, semspace.UpdateOptions{Prefix: "new"}, corpus.Strings("yak emu t0w0")))
	_, errYak := model.Embed(ctx, corpus.Strings("yak"))
	if _, errEmu := model.Embed(ctx, corpus.Strings("emu")); errYak != nil || !errors.Is(errEmu, semspace.ErrNoKnownWords) {
		t.Errorf("yak: %v; emu: %v", errYak, errEmu)
	}
}

func TestRefusedUpdatesLeaveTheModelWhole(t *testing.T) {
	ctx, none := t.Context(), semspace.UpdateOptions{}
	model := must(semspace.Build(ctx, documents, onTopics(0, 40, 4)))
	before := saved(t, model)
	for _, o := range []semspace.UpdateOptions{none, {Batch: 3}} {
		if _, err := model.Update(ctx, o, onTopics(40, 50, 5), onTopics(39, 40, 4)); !errors.Is(err, dsm.ErrKnownRow) {
			t.Errorf("a known document: %v", err)
		}
	}
	if rows, _ := must(model.Update(ctx, semspace.UpdateOptions{SkipKnown: true, Batch: 5}, onTopics(30, 50, 5))).Vectors().Dims(); rows != 50 {
		t.Errorf("%d documents after skipping the known ones", rows)
	}
	stopped, stop := context.WithCancel(ctx)
	defer stop()
	stopped = dsm.WithProgress(stopped, func(p dsm.Progress) {
		if p.Stage == "svd" {
			stop()
		}
	})
	if _, err := model.Update(stopped, semspace.UpdateOptions{Batch: 3}, onTopics(40, 50, 5)); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled update: %v", err)
	}
	if !bytes.Equal(saved(t, model), before) {
		t.Error("the model has changed")
	}
	for _, o := range []semspace.Options{
		{},
		{Counting: documents.Counting, Weighting: weighting.PPMI{}},
		{Counting: documents.Counting, Reducer: svd.PCA{Rank: 2}},
		{Counting: documents.Counting, Reducer: dsm.Pipeline{svd.Exact{Rank: 3, Skip: 1}, weighting.Normalize{}}},
		{Counting: documents.Counting, Reducer: dsm.Pipeline{svd.Exact{Rank: 3}, weighting.Transform{}}},
	} {
		_, err := must(semspace.Build(ctx, o, onTopics(0, 40, 4))).Update(ctx, none, onTopics(40, 50, 4))
		if !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), "refit") {
			t.Errorf("%+v: %v", o, err)
		}
	}
}

func TestRandomProjectionThenSVD(t *testing.T) {
	counts := must(corpus.Count(t.Context(), documents.Counting, onTopics(0, 200, 5))).Matrix
	chain := must(dsm.Pipeline{randproj.Projection{Dims: 2000}, svd.Exact{Rank: 5}}.Fit(t.Context(), counts))
	var direct mat.SVD
	direct.Factorize(counts, mat.SVDNone)
	factors, _ := dsm.Step[*svd.Model](chain)
	for i, value := range factors.Values() {
		if want := direct.Values(nil)[i]; math.Abs(value/want-1) > 0.05 {
			t.Errorf("value %d is %g, and %g without the projection", i, value, want)
		}
	}
	if d := gap(must(chain.Project(t.Context(), counts)), chain.Vectors()); d > 1e-4 {
		t.Errorf("the rows project %g away from their vectors", d)
	}
}

func BenchmarkUpdate(b *testing.B) {
	o := documents
	o.SVD.Rank = 100
	model, more := must(semspace.Build(b.Context(), o, onTopics(0, 20_000, 200))), onTopics(20_000, 22_000, 220)
	for b.Loop() {
		must(model.Update(b.Context(), semspace.UpdateOptions{}, more))
	}
}
