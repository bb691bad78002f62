package format_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/format"
	"github.com/semspace/semspace/internal/testenv"
)

func readSample(t *testing.T, name string, o format.ReadOptions) dsm.Vectors {
	t.Helper()
	v, err := format.ReadFile(t.Context(), testenv.Shared(t, name), o)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// The figures are those of SciPy, NumPy, gensim, scikit-learn and SVDLIBC.
func TestOtherToolsFiles(t *testing.T) {
	list := testenv.Shared(t, "formats/expected.tsv")
	renamed := map[string]format.Format{
		"fasttext-vec": format.Word2Vec, "word2vec-text": format.Word2Vec, "word2vec-binary": format.Word2VecBinary,
		"matrix-market": format.MatrixMarket, "pairs": format.Triplets, "pairs-utf16": format.Triplets,
	}
	causes := map[string]string{
		"header promises 3 vectors, file has 1": "after 1 of the 3 vectors", "complex values": "complex", "indices not ascending": "must ascend",
		"vector object, not a matrix": `"vector" object`, "not two-dimensional": "not two-dimensional",
	}
	for line := range strings.Lines(string(must(os.ReadFile(list)))) {
		f := strings.Split(strings.TrimSpace(line), "\t")
		if line[0] == '#' || slices.Contains([]string{"conllu", "marginals-table", "uci-vocab"}, f[1]) {
			continue
		}
		named, ok := renamed[f[1]]
		if !ok {
			named = format.Format(f[1])
		}
		for _, as := range []format.Format{named, ""} {
			v, err := format.ReadFile(t.Context(), filepath.Join(filepath.Dir(list), f[0]), format.ReadOptions{Format: as})
			if reason, refused := strings.CutPrefix(f[5], "refuse: "); refused || err != nil {
				if !refused || err == nil || !strings.Contains(err.Error(), causes[reason]) {
					t.Errorf("%s as %q: got %v, want %s", f[0], as, err, f[5])
				}
				continue
			}
			m := must(dsm.AsMatrix(t.Context(), v))
			var sum, size float64
			m.DoNonZero(func(_, _ int, v float64) { sum, size = sum+v, size+math.Abs(v) })
			tolerance := 1e-10
			if !dsm.IsSparse(v) {
				tolerance = 1e-6
			}
			rows, cols := v.Dims()
			if fmt.Sprint(rows, cols, m.NNZ()) != strings.Join(f[2:5], " ") || math.Abs(sum-must(strconv.ParseFloat(f[5], 64))) > tolerance*size {
				t.Errorf("%s as %q: got %d × %d, %d cells, sum %v; want %v", f[0], as, rows, cols, m.NNZ(), sum, f[2:])
			}
		}
	}
}

func TestCellsOfOtherToolsFiles(t *testing.T) {
	for name, want := range map[string]string{
		"svdlibc/manual_example.st":                       "2.3 0 4.2 / 0 1.3 2.2 / 3.8 0 0.5 / 0 0 0",
		"matrix-market/array_symmetric.mtx":               "1 22 33 / 22 2 44 / 33 44 3",
		"matrix-market/array_skew-symmetric.mtx":          "0 -22 -33 / 22 0 -44 / 33 44 0",
		"matrix-market/gensim_test_corpus_small.mm":       "1 3 0 5 0 / 0 2 1 0 4 / 2 2 0 1 0",
		"triplets/tokens_utf16.txt":                       "[Ťéşt Test] Test: 1 1 / Ťéşt: 1 0",
		"matrix-market/coordinate_hermitian_real_row.mtx": "0 0 10 / 0 0 20 / 10 20 30",
	} {
		if got := show(readSample(t, "formats/"+name, format.ReadOptions{})); got != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
	for _, same := range [][]string{
		{"npy/f64_c.npy", "npy/f64_fortran.npy"},
		{"svdlibc/made.st", "svdlibc/made.sb", "svdlibc/made.dt", "svdlibc/made.db"},
		{"svdlibc/manual_example.st", "svdlibc/manual_example.dt"},
		{"fasttext-vec/crime-and-punishment.vec", "word2vec-binary/crime-and-punishment_newlines.bin"},
	} {
		for _, name := range same[1:] {
			if show(readSample(t, "formats/"+name, format.ReadOptions{})) != show(readSample(t, "formats/"+same[0], format.ReadOptions{})) {
				t.Errorf("%s differs from %s", name, same[0])
			}
		}
	}
	if words := readSample(t, "formats/uci/testcorpus.uci", format.ReadOptions{}).ColLabels(); words.Len() != 12 || words.Label(2) != "computer" {
		t.Errorf("the UCI vocabulary is %q", words.Labels())
	}
}

func TestNamedColumnsOfBNCTriples(t *testing.T) {
	const name = "data/bnc/verb-noun-triples.tsv.gz"
	m := readSample(t, name, format.ReadOptions{Row: "noun", Col: "verb", Value: "f"}).(*dsm.Matrix)
	rows, cols := m.Dims()
	if got := fmt.Sprintf("%d %d %d %.0f %v", rows, cols, m.NNZ(), m.Marginals().Total, m.At(0, 0)); got != "10990 3156 200237 5252059 7" {
		t.Errorf("got %s", got)
	}
	if _, err := format.ReadFile(t.Context(), testenv.Shared(t, name), format.ReadOptions{}); err == nil || !strings.Contains(err.Error(), "name them") {
		t.Errorf("without names: got %v", err)
	}
}

func TestMarginalsSideTables(t *testing.T) {
	const total = 108771103
	counts := readSample(t, "data/bnc/term-context.tsv", format.ReadOptions{})
	want := "{[6103 14180 21538 316591 26470 15913 36933] [270 305 308 313 273 263 310] 1.08771103e+08}"
	byKind, byTerm := testenv.Shared(t, "data/bnc/term-context-marginals.tsv"), testenv.Shared(t, "formats/triplets/term_context_marginals.txt.gz")
	for path, o := range map[string]format.MarginalsOptions{byKind: {}, byTerm: {Total: total}} {
		if got, err := format.ReadMarginals(t.Context(), path, counts, o); fmt.Sprint(got) != want {
			t.Errorf("%s: got %v, %v", path, got, err)
		}
	}
	if _, err := format.ReadMarginals(t.Context(), byTerm, counts, format.MarginalsOptions{}); err == nil {
		t.Error("a sample size was made up")
	}
	other := readSample(t, "data/bnc/term-term.tsv", format.ReadOptions{})
	if _, err := format.ReadMarginals(t.Context(), byKind, other, format.MarginalsOptions{}); err == nil || !strings.Contains(err.Error(), `column "breed"`) {
		t.Errorf("a missing term: got %v", err)
	}
}
