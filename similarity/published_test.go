package similarity

import (
	"compress/gzip"
	"encoding/csv"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/testenv"
	"github.com/semspace/semspace/svd"
	"github.com/semspace/semspace/weighting"
)

// sixDigits reports whether got agrees with a figure that was printed to six significant digits.
func sixDigits(got, want float64) bool { return math.Abs(got-want) <= 1e-5*math.Abs(want) }

// The table is from Stefan Evert's 2012 talk; the scores were computed with NumPy.
func TestCatAndDog(t *testing.T) {
	ctx := t.Context()
	counts := layouts(t, [][]float64{
		{83, 17, 7, 37, 0, 1, 0}, {561, 13, 30, 60, 1, 2, 4}, {42, 10, 109, 134, 13, 5, 5}, {19, 9, 29, 117, 81, 34, 109},
		{1, 0, 2, 14, 68, 140, 47}, {0, 1, 0, 4, 55, 34, 55}, {0, 0, 1, 6, 60, 35, 17},
	})[0]
	inBits := weighting.Transform{Func: func(v float64) float64 { return v / math.Ln2 }}
	tables := []dsm.Vectors{
		counts,
		must(dsm.Pipeline{weighting.PPMI{}, inBits}.Reduce(ctx, counts)).Vectors(),
		must(logLikelihood().Reduce(ctx, counts)).Vectors(),
	}
	for m, want := range map[Measure][3]float64{
		Dot: {49216, 0.969175, 0.628874}, Cosine: {0.9392, 0.30508, 0.628874}, Angle: {20.0824, 72.237, 51.0329},
		Euclidean: {479.141, 2.39931, 0.861541}, Manhattan: {534, 3.33426, 1.4112}, Maximum: {478, 2.28051, 0.698421},
		Minkowski(3): {478.036, 2.29918, 0.755766}, Minkowski(0.5): {37.4549, 2.96161, 2.02943}, Minkowski(0): {7, 3, 3},
		Minkowski(math.Inf(1)): {478, 2.28051, 0.698421}, Minkowski(1e7): {478, 2.28051, 0.698421},
		Canberra: {4.06764, 2.26748, 2.22784}, Jaccard: {0.208889, 0.183315, 0.308261}, Overlap: {0.972414, 0.211649, 0.376809},
		Lin: {0.993873, 0.422966, 0.610306}, Hellinger: {0.241874, 0.734811, 0.621412}, JensenShannon: {0.0556707, 0.412513, 0.289131},
	} {
		for i, table := range tables {
			for _, v := range []dsm.Vectors{table, must(dsm.AsSpace(ctx, table))} {
				if got := must(must(New(ctx, v, m)).Score(Row(0), Row(1))); !sixDigits(got, want[i]) {
					t.Errorf("%s, table %d as %T: got %v, want %v", m, i, v, got, want[i])
				}
			}
		}
	}
}

func logLikelihood() dsm.Pipeline {
	return dsm.Pipeline{weighting.Association{Score: weighting.SimpleLL}, weighting.Transform{Curve: weighting.Log}, weighting.Normalize{}}
}

// nounsByVerbs returns the written part of the BNC triples that come with R's wordspace, pruned.
func nounsByVerbs(t *testing.T) *dsm.Matrix {
	file := must(os.Open(testenv.Shared(t, "data/bnc/verb-noun-triples.tsv.gz")))
	defer file.Close()
	table := csv.NewReader(must(gzip.NewReader(file)))
	table.Comma, table.LazyQuotes = '\t', true
	var b dsm.Builder
	for _, line := range must(table.ReadAll()) {
		if line[4] == "written" {
			b.Add(line[0], line[2], must(strconv.ParseFloat(line[3], 64)))
		}
	}
	common := func(l dsm.Line) bool { return l.NNZ >= 3 }
	return must(must(b.Matrix()).Prune(t.Context(), common, common))
}

// The figures are those of the introductory vignette of R's wordspace.
func TestWordspaceIntroduction(t *testing.T) {
	ctx := t.Context()
	weighted := must(logLikelihood().Reduce(ctx, nounsByVerbs(t))).Vectors()
	model := must(svd.Exact{Rank: 300, Tol: 1e-7}.Fit(ctx, weighted))
	reduced := model.Vectors()
	row := func(word string) int { return must(dsm.FindRow(reduced, word)) }
	for _, c := range []struct {
		vectors dsm.Vectors
		query   Query
		want    string
	}{
		{weighted, Row(row("book")), "paper 59.80172 guide 62.28617 works 62.87008 novel 63.23453 magazine 63.71896 article 63.99858"},
		{reduced, Row(row("book")), `paper 45.07627 article 51.92011 poem 53.48027 works 53.91556 magazine 53.94824 novel 54.40451 text 55.13910
			guide 55.27027 newspaper 55.51492 document 55.62521 item 56.28246 essay 56.29539 leaflet 56.49145 letter 58.04178`},
		{reduced, Row(row("mouse")), `prop 53.72837 isotope 55.08473 carbon 55.29022 serum 56.84607 transformer 57.20004 sponge 57.25144
			thermometer 57.33371 hoop|loudspeaker 57.38682 hoop|loudspeaker 57.38682 razor 57.43123 mount 57.47889 implant 57.49171`},
		{reduced, Sum(Word("mouse"), Word("computer")), `mouse 36.69755 computer 41.47028 program 54.15183 processor 54.37412 software 54.55897
			tool 55.07898 machine 55.74764 transistor 58.51586 mix 58.93807 keyboard 59.15682 prop 59.18378 sponge 59.34185`},
	} {
		want := strings.Fields(c.want)
		for i, n := range onEveryPath(t, c.vectors, Angle, c.query, Options{K: len(want) / 2}) {
			if !slices.Contains(strings.Split(want[2*i], "|"), n.Label) || math.Abs(n.Score-must(strconv.ParseFloat(want[2*i+1], 64))) > 1e-5 {
				t.Errorf("neighbour %d is %v, want %v", i+1, n, want[2*i:2*i+2])
			}
		}
	}

	x, book := must(New(ctx, reduced, Cosine)), row("book")
	pairs := [][2]int{{book, row("paper")}, {book, row("article")}, {book, row("novel")}, {book, row("letter")}}
	for how, want := range map[Ranking][]float64{
		ForwardRank: {1, 2, 6, 14}, BackwardRank: {2, 8, 11, 10}, MeanRank: {1.5, 5, 8.5, 12},
		GeometricRank: {math.Sqrt2, 4, math.Sqrt(66), math.Sqrt(140)}, HarmonicRank: {4.0 / 3, 3.2, 132.0 / 17, 280.0 / 24},
	} {
		if got := must(x.Ranks(ctx, pairs, how)); !slices.Equal(got, want) {
			t.Errorf("%s ranks: got %v, want %v", how, got, want)
		}
	}
	for want, variant := range map[float64]*svd.Model{
		56.11602: must(model.WithPower(0.5)), 63.65459: must(model.WithPower(0)), 31.40806: must(model.WithRank(100)), 64.73454: must(model.WithSkip(50)),
	} {
		if got := must(must(New(ctx, variant.Vectors(), Angle)).Score(Word("book"), Word("paper"))); math.Abs(got-want) > 1e-5 {
			t.Errorf("book and paper are %v° apart, want %v°", got, want)
		}
	}
}
