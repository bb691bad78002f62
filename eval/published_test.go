package eval

import (
	"compress/gzip"
	"io"
	"os"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/corpus"
	"github.com/semspace/semspace/dsm/format"
	"github.com/semspace/semspace/internal/testenv"
	"github.com/semspace/semspace/svd"
	"github.com/semspace/semspace/weighting"
)

func readShared[T any](t *testing.T, path string, read func(io.Reader, ReadOptions) (T, error)) T {
	file := must(os.Open(testenv.Shared(t, "data/"+path)))
	defer file.Close()
	return must(read(file, ReadOptions{}))
}

// writtenTriples leaves out the spoken part of the BNC triples that come with R's wordspace.
func writtenTriples(r io.Reader, _ ReadOptions) (io.Reader, error) {
	var written strings.Builder
	for line := range strings.Lines(string(must(io.ReadAll(must(gzip.NewReader(r)))))) {
		if !strings.HasSuffix(line, "\tspoken\n") {
			written.WriteString(line)
		}
	}
	return strings.NewReader(written.String()), nil
}

// The first case is from the introductory vignette of R's wordspace; the others were computed with SciPy.
func TestWordspaceIntroduction(t *testing.T) {
	ctx, common := t.Context(), func(l dsm.Line) bool { return l.NNZ >= 3 }
	triples := readShared(t, "bnc/verb-noun-triples.tsv.gz", writtenTriples)
	counts := must(format.Read(ctx, triples, format.ReadOptions{Format: format.Triplets, Row: "noun", Col: "verb", Value: "f"}))
	v := must(dsm.Pipeline{
		weighting.Association{Score: weighting.SimpleLL}, weighting.Transform{}, weighting.Normalize{}, svd.Exact{Rank: 300, Tol: 1e-7},
	}.Fit(ctx, must(counts.(*dsm.Matrix).Prune(ctx, common, common)))).Vectors()

	rg65, wordsim := readShared(t, "bnc/rg65.tsv", ReadRatings), readShared(t, "bnc/wordsim353.tsv", ReadRatings)
	r := must(evaluator(v, Options{Missing: Worst}).Ratings(ctx, rg65))
	got := []float64{r.Spearman.Value, r.Spearman.P, r.Pearson.Value, r.Pearson.Low, r.Pearson.High}
	if want := []float64{0.3076154, 0.01267694, 0.3735435, 0.1426399, 0.5658865}; !floats.EqualApprox(got, want, 1e-6) {
		t.Errorf("got %v, want %v", got, want)
	}
	for i, p := range wordsim {
		wordsim[i].A, wordsim[i].B = strings.TrimSuffix(p.A, "_N"), strings.TrimSuffix(p.B, "_N")
	}
	for treatment, want := range map[Treatment][4]float64{
		Worst: {0.3076154, 0.3735435, 0.1936126, 0.2404584},
		Zero:  {0.3735100, 0.4105341, 0.1969088, 0.2778757},
		Skip:  {0.6247241, 0.6054266, 0.4030670, 0.4133978},
	} {
		a := must(evaluator(v, Options{Missing: treatment}).Ratings(ctx, rg65))
		b := must(evaluator(v, Options{Missing: treatment, Verbatim: true}).Ratings(ctx, wordsim))
		// Two cosines of WordSim-353 tie up to rounding, which may move its ρ.
		if !near(a.Spearman.Value, want[0], 1e-6) || !near(a.Pearson.Value, want[1], 1e-6) || !near(b.Spearman.Value, want[2], 1e-4) || !near(b.Pearson.Value, want[3], 1e-6) {
			t.Errorf("%s: got %v, %v, %v, %v, want %v", treatment, a.Spearman.Value, a.Pearson.Value, b.Spearman.Value, b.Pearson.Value, want)
		}
		if a.Items != 65 || a.Missing != 20 || b.Items != 351 || b.Missing != 86 {
			t.Errorf("%d of %d and %d of %d pairs are missing", a.Missing, a.Items, b.Missing, b.Items)
		}
	}
}

// The LSI of gensim 4.4, with its own tokenizer and this weighting and rank, gives r = 0.533.
func TestLeeDocuments(t *testing.T) {
	ctx, o := t.Context(), corpus.Options{Kind: corpus.DocumentTerm}
	background := must(corpus.Count(ctx, o, corpus.Files(testenv.Shared(t, "data/documents/lee_background.cor"))))
	model := must(dsm.Pipeline{weighting.LogEntropy{}, weighting.Normalize{}, svd.Exact{Rank: 200}}.Fit(ctx, background.Matrix))
	rated := corpus.Files(testenv.Shared(t, "data/documents/lee.cor"))
	rated.Encoding = "latin1"
	v := must(model.Project(ctx, must(must(corpus.NewCounter(o, background.Lexicon)).Count(ctx, rated)).Matrix))
	ratings := must(format.ReadFile(ctx, testenv.Shared(t, "data/documents/similarities0-1.txt"), format.ReadOptions{Format: format.Table}))
	if r := must(evaluator(v, Options{}).Documents(ctx, ratings)); r.Items != 1225 || r.Missing != 0 || !near(r.Pearson.Value, 0.533, 0.02) {
		t.Errorf("r = %v, with %+v", r.Pearson, r.Coverage)
	}
}

func TestPublicTestsAreReadWhole(t *testing.T) {
	for name, want := range map[string]int{"wordsim353": 353, "men3k": 3000, "simlex999": 999, "rg65": 65, "mturk771": 771, "rw": 2034} {
		if got := len(readShared(t, "similarity/"+name+".tsv", ReadRatings)); got != want {
			t.Errorf("%s has %d pairs, not %d", name, got, want)
		}
	}
	for name, want := range map[string]int{"esslli2008-nouns": 44, "almuhareb-poesio": 402, "battig": 5231} {
		if got := len(readShared(t, "categories/"+name+".tsv", ReadCategories)); got != want {
			t.Errorf("%s has %d words, not %d", name, got, want)
		}
	}
	if got := len(readShared(t, "analogy/questions-words.txt", ReadAnalogies)); got != 19_544 {
		t.Errorf("there are %d analogies", got)
	}
}
