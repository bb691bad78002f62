package semspace_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace"
	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/corpus"
	"github.com/semspace/semspace/svd"
	"github.com/semspace/semspace/weighting"
)

var sentences = []string{
	"The cat drinks milk.", "The dog drinks milk.", "A cat chases mice.", "A dog chases mice.", "The cat sleeps.",
	"My car burns petrol.", "My truck burns petrol.", "Her car needs tyres.", "Her truck needs tyres.",
}

var documents = semspace.Options{Counting: corpus.Options{Kind: corpus.DocumentTerm}}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func row(v dsm.Vectors, label string) []float64 { return mat.Row(nil, must(dsm.FindRow(v, label)), v) }

func TestFourSentencesShowWhichWordsAreUsedAlike(t *testing.T) {
	text := corpus.Strings("The cat drinks milk.", "The dog drinks water.", "The cat eats fish.", "The dog eats meat.")
	model := must(semspace.Build(t.Context(), semspace.Options{}, text))
	for word, want := range map[string]string{"cat": "dog", "milk": "water"} {
		if got := must(model.Neighbors(t.Context(), word, 1))[0]; got.Label != want {
			t.Errorf("%s is closest to %v, want %s", word, got, want)
		}
	}
}

// zipfText has about the frequencies of a language.
func zipfText(words int) corpus.Source {
	zipf := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.2, 2, 5000)
	var text strings.Builder
	for i := range words {
		fmt.Fprintf(&text, "w%d%c", zipf.Uint64(), " \n"[i%20/19])
	}
	return corpus.Reader("zipf", strings.NewReader(text.String()))
}

func TestDefaultsServeTinyCorpora(t *testing.T) {
	for _, kind := range []corpus.Kind{"", corpus.DocumentTerm, corpus.TermDocument} {
		for _, text := range []string{"hello world", "a a", sentences[0]} {
			if _, err := semspace.Build(t.Context(), semspace.Options{Counting: corpus.Options{Kind: kind}}, corpus.Strings(text)); err != nil {
				t.Errorf("%q as %q: %v", text, kind, err)
			}
		}
	}
	if _, err := semspace.Build(t.Context(), semspace.Options{}, corpus.Strings(" ")); !errors.Is(err, corpus.ErrEmpty) {
		t.Errorf("an empty corpus: %v", err)
	}
}

func TestRareWordsAreDroppedUnlessALimitIsSet(t *testing.T) {
	const words = 12_000
	for minCount, floor := range map[int]int{0: 2, 1: 1, 7: 7} {
		o := semspace.Options{Counting: corpus.Options{MinCount: minCount}, SVD: svd.Exact{Rank: 5}}
		model := must(semspace.Build(t.Context(), o, zipfText(words)))
		want := must(corpus.Count(t.Context(), corpus.Options{MinCount: floor}, zipfText(words))).Lexicon.Terms
		if got := model.Vectors().RowLabels(); !got.Equal(want) {
			t.Errorf("MinCount %d gives %d words, not %d", minCount, got.Len(), want.Len())
		}
		again := must(model.EmbedWords(t.Context(), zipfText(words)))
		for _, word := range want.Labels() {
			if got, want := row(again, word), row(model.Vectors(), word); !floats.EqualApprox(got, want, 1e-3) {
				t.Fatalf("MinCount %d: the corpus projects %s to %v, not %v", minCount, word, got, want)
			}
		}
	}
}

func TestTextIsTheMeanOfItsWords(t *testing.T) {
	for _, o := range []semspace.Options{{}, {Reducer: weighting.Normalize{}}, {Counting: corpus.Options{Kind: corpus.TermDocument}}} {
		model := must(semspace.Build(t.Context(), o, corpus.Strings(sentences...)))
		want := row(model.Vectors(), "milk")
		floats.AddScaled(want, 2, row(model.Vectors(), "cat"))
		floats.Scale(1.0/3, want)
		got := must(model.Embed(t.Context(), corpus.Strings("Cat, lynx, milk,\nCAT", "lynx")))
		if !floats.EqualApprox(row(got, "0"), want, 1e-6) || floats.Norm(row(got, "1"), 1) != 0 {
			t.Errorf("%+v: got %v, want %v and zeros", o, mat.Formatted(got), want)
		}
		if _, err := model.Embed(t.Context(), corpus.Strings("lynx")); !errors.Is(err, semspace.ErrNoKnownWords) {
			t.Errorf("unknown words alone: %v", err)
		}
	}
}

func TestSavedModelReadsTextAsTheCorpusWasRead(t *testing.T) {
	o, path := documents, filepath.Join(t.TempDir(), "lsa.npz")
	o.Counting.Tokenizer.KeepCase, o.Counting.Phrases, o.Counting.StopWords = true, []string{"drinks milk"}, []string{"My"}
	built := must(semspace.Build(t.Context(), o, corpus.Strings(sentences...)))
	loaded := must(semspace.Load(t.Context(), must(path, built.Save(t.Context(), path))))
	if got := must(loaded.Embed(t.Context(), corpus.Strings(sentences...))); !mat.EqualApprox(got, built.Vectors(), 1e-5) {
		t.Errorf("the documents project to %v", mat.Formatted(got))
	}
	if _, ok := dsm.Step[*svd.Model](loaded); !ok {
		t.Error("the SVD is not among the steps")
	}

	o.Counting.Tokenizer.Func = strings.Fields
	if err := must(semspace.Build(t.Context(), o, corpus.Strings(sentences...))).Save(t.Context(), path); err == nil {
		t.Error("a model is saved without its tokenizer")
	}
}

func TestLoadTakesModelsOfMatrices(t *testing.T) {
	a, path := mat.NewDense(2, 2, []float64{3, 0, 0, 4}), filepath.Join(t.TempDir(), "svd.npz")
	model := must(semspace.Load(t.Context(), must(path, dsm.SaveModel(t.Context(), path, must(svd.Exact{}.Reduce(t.Context(), a))))))
	model = must(semspace.Load(t.Context(), must(path, model.Save(t.Context(), path))))
	if got := must(model.Project(t.Context(), a)); !mat.EqualApprox(got, mat.NewDense(2, 2, []float64{0, 3, 4, 0}), 1e-6) {
		t.Errorf("got %v", mat.Formatted(got))
	}
	if _, err := model.Embed(t.Context(), corpus.Strings("text")); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("text: %v", err)
	}
}

var rewrite = flag.Bool("rewrite-fixture", false, "write testdata/version1.npz anew; never once a release has written such files")

// The file was written by the first release of the format, and must load for good.
func TestVersion1File(t *testing.T) {
	const path = "testdata/version1.npz"
	o := semspace.Options{
		Counting:  corpus.Options{Kind: corpus.DocumentTerm},
		Weighting: dsm.Pipeline{weighting.TFIDF{}, weighting.Normalize{}},
		SVD:       svd.Exact{Rank: 3},
	}
	fresh := must(semspace.Build(t.Context(), o, corpus.Strings(sentences...)))
	if *rewrite {
		must(path, fresh.Save(t.Context(), path))
	}
	old := must(semspace.Load(t.Context(), path))
	// Inner products do not depend on the signs of the dimensions.
	gram := func(v dsm.Vectors) *mat.Dense {
		var g mat.Dense
		g.Mul(v, mat.DenseCopyOf(v).T())
		return &g
	}
	for _, v := range []dsm.Vectors{old.Vectors(), must(dsm.LoadVectors(t.Context(), path)), must(old.Embed(t.Context(), corpus.Strings(sentences...)))} {
		if !mat.EqualApprox(gram(v), gram(fresh.Vectors()), 1e-4) || !slices.Equal(v.RowLabels().Labels(), fresh.Vectors().RowLabels().Labels()) {
			t.Errorf("the file gives %v", mat.Formatted(v))
		}
	}
}

func BenchmarkBuild(b *testing.B) {
	for b.Loop() {
		b.StopTimer()
		text := zipfText(200_000)
		b.StartTimer()
		must(semspace.Build(b.Context(), semspace.Options{}, text))
	}
}

func BenchmarkEmbed(b *testing.B) {
	for name, o := range map[string]semspace.Options{"words": {}, "documents": documents} {
		model := must(semspace.Build(b.Context(), o, zipfText(100_000)))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				must(model.Embed(b.Context(), corpus.Strings("w1 w20 w300 w4")))
			}
		})
	}
}

func TestTermsAreNotWeightedAsDocuments(t *testing.T) {
	o := semspace.Options{Counting: corpus.Options{Kind: corpus.TermDocument}, Weighting: dsm.Pipeline{weighting.TFIDF{}}}
	if _, err := semspace.Build(t.Context(), o, corpus.Strings("a b", "b c")); err == nil || !strings.Contains(err.Error(), "document-term") {
		t.Errorf("got %v, want an error that names the right kind", err)
	}
}
