package weighting

import (
	"cmp"
	"compress/gzip"
	"encoding/csv"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/testenv"
	"github.com/semspace/semspace/svd"
)

// readTable returns the records of a shared file with tabs between its fields.
func readTable(t *testing.T, name string, compressed bool) [][]string {
	t.Helper()
	file := must(os.Open(testenv.Shared(t, name)))
	defer file.Close()
	var text io.Reader = file
	if compressed {
		text = must(gzip.NewReader(file))
	}
	table := csv.NewReader(text)
	table.Comma, table.LazyQuotes = '\t', true
	return must(table.ReadAll())
}

func wantSize(t *testing.T, m *dsm.Matrix, want ...int) {
	t.Helper()
	rows, cols := m.Dims()
	_, _, values := m.Raw()
	if got := []int{rows, cols, m.NNZ(), int(floats.Sum(values))}[:len(want)]; !slices.Equal(got, want) {
		t.Fatalf("rows, columns, cells and sum are %v, want %v", got, want)
	}
}

func cell(v dsm.Vectors, row, col string) float64 {
	j, _ := v.ColLabels().Index(col)
	return v.At(must(dsm.FindRow(v, row)), j)
}

// The figures are those of the introduction to R's wordspace, on verbs and nouns
// from the British National Corpus.
func TestWordspaceIntroduction(t *testing.T) {
	var b dsm.Builder
	for _, r := range readTable(t, "data/bnc/verb-noun-triples.tsv.gz", true) {
		if noun, verb, f, mode := r[0], r[2], r[3], r[4]; mode == "written" {
			b.Add(noun, verb, must(strconv.ParseFloat(f, 64)))
		}
	}
	counts := must(b.Matrix())
	wantSize(t, counts, 10_940, 3149, 199_154, 5_010_055)
	first := slices.Concat(counts.RowLabels().Labels()[:3], counts.ColLabels().Labels()[:3])
	if people := counts.Marginals().Rows[must(dsm.FindRow(counts, "people"))]; people != 72_832 || cell(counts, "dog", "walk") != 107 ||
		!slices.Equal(first, []string{"aa", "abandonment", "abbey", "be", "have", "say"}) {
		t.Errorf("people %v, dog and walk %v, first labels %v", people, cell(counts, "dog", "walk"), first)
	}

	threeCells := dsm.Where(func(l dsm.Line) bool { return l.NNZ >= 3 })
	wantSize(t, must(counts.Subset(t.Context(), threeCells, threeCells)), 6094, 2145)
	pruned := must(counts.Prune(t.Context(), threeCells, threeCells))
	wantSize(t, pruned, 6087, 2139, 191_442, 4_937_396)

	scored := pruned
	for _, step := range []struct {
		reducer dsm.Reducer
		want    []float64
	}{
		{Association{Score: SimpleLL}, []float64{3896.35, 585.8415, 0}},
		{Transform{Curve: Log}, []float64{8.268052, 6.374755, 0}},
		{Normalize{}, []float64{0.1949014, 0.1695222, 0}},
	} {
		scored = sparse(weigh(step.reducer, scored))
		wantSize(t, scored, 6087, 2139, 153_726)
		got := []float64{cell(scored, "book", "read"), cell(scored, "dog", "walk"), cell(scored, "book", "be")}
		wantRows(t, mat.NewDense(1, 3, got), 1e-5, step.want)
	}

	cosines := must(dsm.Product(t.Context(), must(scored.Subset(t.Context(), dsm.ByLabel{"book"}, nil)), scored.T()))
	nouns := cosines.ColLabels().Labels()
	slices.SortFunc(nouns, func(a, b string) int { return cmp.Compare(cell(cosines, "book", b), cell(cosines, "book", a)) })
	if angle := math.Acos(cell(cosines, "book", "paper")) * 180 / math.Pi; math.Abs(angle-59.80172) > 1e-5 ||
		!slices.Equal(nouns[1:7], []string{"paper", "guide", "works", "novel", "magazine", "article"}) {
		t.Errorf("book is nearest to %v, and %v° from paper", nouns[1:7], angle)
	}
	if !testing.Short() {
		checkReduction(t, scored)
	}
}

func checkReduction(t *testing.T, scored *dsm.Matrix) {
	t.Helper()
	model := must(svd.Exact{Rank: 300}.Fit(t.Context(), scored))
	values := model.Values()
	for rank, want := range map[int]float64{
		1: 26.368169, 2: 14.022888, 3: 13.013873, 4: 11.812160, 5: 11.005342,
		10: 8.302345, 50: 4.534590, 100: 3.409620, 200: 2.370608, 300: 1.825585,
	} {
		if math.Abs(values[rank-1]/want-1) > 1e-5 {
			t.Errorf("singular value %d is %v, want %v", rank, values[rank-1], want)
		}
	}
	unit := weigh(Normalize{}, model.Vectors())
	cosine := floats.Dot(mat.Row(nil, must(dsm.FindRow(unit, "book")), unit), mat.Row(nil, must(dsm.FindRow(unit, "paper")), unit))
	wantRows(t, mat.NewDense(1, 2, []float64{floats.Sum(model.Explained()), cosine}), 1e-5, []float64{0.833823, 0.7061649})
}

// Rare terms give these two weightings positive values, which are gensim's.
func TestProbabilisticIDF(t *testing.T) {
	var b dsm.Builder
	table := readTable(t, "data/bnc/term-context.tsv", false)
	for _, r := range table[1:] {
		for j, count := range r[1:] {
			b.Add(r[0], table[0][j+1], must(strconv.ParseFloat(count, 64)))
		}
	}
	wantRows(t, weigh(BM25{Variant: Okapi}, must(b.Matrix())), 1e-5, []float64{0.506682, 0.0567726, 0.467873, 0, 0, 0, 0})
	wantRows(t, weigh(SMART{Code: "npn"}, must(b.Matrix())), 1e-5, []float64{4.15037, 0, 2.90526, 0, 0, 0, 0})
}
