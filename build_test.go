package semspace_test

import (
	"path/filepath"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace"
	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/corpus"
	"github.com/semspace/semspace/lda"
	"github.com/semspace/semspace/nmf"
)

func TestSavedDefaultModelProjectsPlainCounts(t *testing.T) {
	const words = 5000
	built, path := must(semspace.Build(t.Context(), semspace.Options{}, zipfText(words))), filepath.Join(t.TempDir(), "words.npz")
	loaded := must(semspace.Load(t.Context(), must(path, built.Save(t.Context(), path))))
	counts := must(corpus.Count(t.Context(), corpus.Options{Window: semspace.DefaultWindow, Decay: corpus.Linear}, zipfText(words)))
	if got := must(loaded.Project(t.Context(), counts.Matrix)); !mat.EqualApprox(got, built.Vectors(), 1e-3) {
		t.Error("the counts of the corpus project to other vectors")
	}
	if got := must(loaded.EmbedWords(t.Context(), zipfText(words))); !mat.EqualApprox(got, built.Vectors(), 1e-3) {
		t.Error("the words of the corpus are placed elsewhere")
	}
}

func TestModelsOfCountsGetThemUnweighted(t *testing.T) {
	counting := corpus.Options{Kind: corpus.DocumentTerm}
	counts := must(corpus.Count(t.Context(), counting, onTopics(0, 30, 3))).Matrix
	for _, reducer := range []dsm.Reducer{lda.Gibbs{Topics: 3, Sweeps: 20}, &nmf.PLSA{Rank: 3}, dsm.Pipeline{nmf.KL{Rank: 3}}} {
		built := must(semspace.Build(t.Context(), semspace.Options{Counting: counting, Reducer: reducer}, onTopics(0, 30, 3)))
		if d := gap(built.Vectors(), must(reducer.Reduce(t.Context(), counts)).Vectors()); d != 0 {
			t.Errorf("%T: the vectors are %.3g from those of the counts", reducer, d)
		}
	}
}
