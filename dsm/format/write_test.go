package format_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/format"
)

// randomMatrix has values that float32 holds exactly, and an empty last row and column.
func randomMatrix(rows, cols int, density float64) *dsm.Matrix {
	random := rand.New(rand.NewPCG(uint64(rows), uint64(cols)))
	var is, js []int32
	var values []float64
	for k := range (rows - 1) * (cols - 1) {
		if random.Float64() < density {
			is, js = append(is, int32(k/(cols-1))), append(js, int32(k%(cols-1)))
			values = append(values, float64(random.IntN(4000)-2000)/16)
		}
	}
	return must(dsm.FromTriplets(rows, cols, is, js, values))
}

func labelled(m *dsm.Matrix, rows, cols []string) *dsm.Matrix {
	vocab := func(labels []string) *dsm.Vocab {
		if labels == nil {
			return nil
		}
		return must(dsm.NewVocab(labels))
	}
	return must(m.WithLabels(vocab(rows), vocab(cols)))
}

func words(prefix string, n int) (words []string) {
	for i := range n {
		words = append(words, fmt.Sprint(prefix, i))
	}
	return words
}

func written(tb testing.TB, a mat.Matrix, f format.Format) string {
	tb.Helper()
	var file strings.Builder
	if err := format.Write(tb.Context(), &file, a, format.WriteOptions{Format: f, DropLabels: true}); err != nil {
		tb.Fatal(f, err)
	}
	return file.String()
}

// sameByLabel reports whether got has the labels and cells of want, in any order.
func sameByLabel(got, want dsm.Vectors) bool {
	rows, cols := want.Dims()
	if r, c := got.Dims(); r != rows || c != cols {
		return false
	}
	positions := func(got, want *dsm.Vocab, n int) (at []int) {
		index := map[string]int{}
		for i := range n {
			index[got.Label(i)] = i + 1
		}
		for i := range n {
			at = append(at, index[want.Label(i)]-1)
		}
		return at
	}
	js := positions(got.ColLabels(), want.ColLabels(), cols)
	for i, to := range positions(got.RowLabels(), want.RowLabels(), rows) {
		for j := range cols {
			if to < 0 || js[j] < 0 || got.At(to, js[j]) != want.At(i, j) {
				return false
			}
		}
	}
	return true
}

func TestLargeRoundTripsAtAnyWorkerCount(t *testing.T) {
	plain := randomMatrix(1500, 200, 0.3)
	for _, f := range format.Formats() {
		for _, m := range []dsm.Vectors{plain, must(dsm.AsSpace(t.Context(), labelled(plain, words("r", 1500), words("c", 200))))} {
			dir := t.TempDir()
			path := filepath.Join(dir, "m."+string(f))
			w := format.WriteOptions{RowLabels: filepath.Join(dir, "rows"), ColLabels: filepath.Join(dir, "cols.gz")}
			if f == format.Triplets {
				w = format.WriteOptions{}
			}
			var results []string
			for _, workers := range []int{1, 5} {
				ctx := dsm.WithWorkers(t.Context(), workers)
				if err := format.WriteFile(ctx, path, m, w); err != nil {
					t.Fatal(err)
				}
				got := must(format.ReadFile(ctx, path, options{RowLabels: w.RowLabels, ColLabels: w.ColLabels}))
				if !sameByLabel(got, m) {
					t.Errorf("%s with %d workers: the matrix changed", f, workers)
				}
				results = append(results, string(must(os.ReadFile(path)))+fmt.Sprint(got.RowLabels().Labels(), got.ColLabels().Labels()))
			}
			if results[0] != results[1] {
				t.Errorf("%s depends on the number of workers", f)
			}
		}
	}
}

func TestLabelsSurviveOrTheWriteIsRefused(t *testing.T) {
	awkward := []string{
		"a", "b", "row", "col", "term", "value", "0", "1", "2", "007", "1,5", "1.234", "NaN", "-1", "#", "# a", "%", "sep=;", "=SUM(A1)", "'=1", "'", "@", "+",
		`"`, `""`, `"a"`, `a"`, "a b", " a", "a ", "a,b", "a;b", "a|b", ";", "a\nb", "a\r\nb", "\u00a0", "caf\xc3", "caf\xc4", "1:2", "a\tb", "", "\ufeffa", "BZh9",
	}
	random, dir, kept := rand.New(rand.NewPCG(5, 6)), t.TempDir(), 0
	pick := func(n int) (labels []string) {
		for _, i := range random.Perm(len(awkward))[:n*min(1, random.IntN(4))] {
			labels = append(labels, awkward[i])
		}
		return labels
	}
	for range 400 {
		rows, cols := 1+random.IntN(4), 1+random.IntN(4)
		m := labelled(randomMatrix(rows, cols, random.Float64()), pick(rows), pick(cols))
		for _, o := range []format.WriteOptions{
			{Format: format.Table}, {Format: format.Table, Separator: ','}, {Format: format.Triplets}, {Format: format.Triplets, Separator: ';'},
			{Format: format.Triplets, Separator: ','}, {Format: format.Word2Vec}, {Format: format.Word2VecBinary}, {Format: format.GloVe}, {Format: format.NPZ}, {Format: format.MatrixMarket},
		} {
			var file strings.Builder
			if err := format.Write(t.Context(), &file, m, o); errors.Is(err, format.ErrLabels) && file.Len() == 0 {
				continue
			}
			kept++
			formats := []format.Format{o.Format}
			if o.Format == format.Table || o.Format == format.Triplets {
				formats = append(formats, "")
			}
			for _, f := range formats {
				if got, err := format.Read(t.Context(), strings.NewReader(file.String()), options{Format: f}); err != nil || !sameByLabel(got, m) {
					t.Errorf("%s read as %q: %q: %v", o.Format, f, file.String(), err)
				}
			}
		}
	}
	if kept < 2000 {
		t.Errorf("only %d writes were accepted", kept)
	}
	path := filepath.Join(dir, "m.mtx")
	if err := format.WriteFile(t.Context(), path, labelled(randomMatrix(1, 1, 1), []string{"a"}, nil), format.WriteOptions{}); !errors.Is(err, format.ErrLabels) || len(must(os.ReadDir(dir))) > 0 {
		t.Errorf("got %v, or a file was left", err)
	}
}

func TestFormulasStayTextInCSV(t *testing.T) {
	path := filepath.Join(t.TempDir(), "m.csv")
	m := labelled(must(dsm.AsMatrix(t.Context(), mat.NewDense(2, 2, []float64{1, -2, 3, 4}))), []string{"=SUM(A1)", "'@a"}, []string{"-ing", "'tis"})
	if err := format.WriteFile(t.Context(), path, m, format.WriteOptions{}); err != nil {
		t.Fatal(err)
	}
	if got := string(must(os.ReadFile(path))); got != ",'-ing,'tis\n'=SUM(A1),1,-2\n''@a,3,4\n" {
		t.Errorf("wrote %q", got)
	}
	if got := show(must(format.ReadFile(t.Context(), path, options{}))); got != show(m) {
		t.Errorf("read %s", got)
	}
}

func TestPrecisionIsKeptOrTheWriteIsRefused(t *testing.T) {
	narrow := []format.Format{format.Word2VecBinary, format.SVDLIBCSparseBinary, format.SVDLIBCDenseBinary}
	for _, v := range []float64{16777217, 1e160, 1e-170} {
		for _, f := range format.Formats() {
			var file strings.Builder
			err := format.Write(t.Context(), &file, mat.NewDense(1, 2, []float64{v, 0}), format.WriteOptions{Format: f})
			if _, refused := errors.AsType[*dsm.CellError](err); refused != slices.Contains(narrow, f) {
				t.Errorf("%v in %s: got %v", v, f, err)
			} else if !refused && must(format.Read(t.Context(), strings.NewReader(file.String()), options{Format: f})).At(0, 0) != v {
				t.Errorf("%v changed in %s", v, f)
			}
		}
	}
}

func TestHugeSparseMatrixIsNotSpelledOut(t *testing.T) {
	m := must(dsm.FromTriplets(70_000, 70_000, []int32{0, 61356}, []int32{0, 47296}, []float64{60000, 20000}))
	if err := format.Write(t.Context(), new(strings.Builder), m, format.WriteOptions{Format: format.NPY}); err == nil {
		t.Error("a dense file was written")
	}
	for _, f := range []format.Format{format.MatrixMarket, format.Triplets, format.SVMlight, format.SVDLIBCSparseText} {
		if got := must(format.Read(t.Context(), strings.NewReader(written(t, m, f)), options{Format: f})).(*dsm.Matrix); got.NNZ() != 2 || got.At(61356, 47296) != 20000 {
			t.Errorf("the cells changed in %s", f)
		}
	}
}

func TestUCIVocabularyTravelsBeside(t *testing.T) {
	t.Chdir(t.TempDir())
	m, other := labelled(randomMatrix(3, 3, 1), nil, words("w", 3)), labelled(randomMatrix(3, 3, 1), nil, words("x", 3))
	write := func(path string, m *dsm.Matrix) error {
		return format.WriteFile(t.Context(), path, m, format.WriteOptions{})
	}
	holds := func(path string, m *dsm.Matrix) bool {
		return show(must(format.ReadFile(t.Context(), path, options{}))) == show(m)
	}
	for plain, vocabulary := range map[string]string{"docword.pets.txt": "vocab.pets.txt", "x.uci": "x.uci.vocab"} {
		packed := plain + ".gz"
		if err := errors.Join(write(plain, m), write(packed, other)); err != nil {
			t.Fatal(err)
		}
		if string(must(os.ReadFile(vocabulary))) != "w0\nw1\nw2\n" || !holds(plain, m) || !holds(packed, other) {
			t.Errorf("%s and %s do not each have their words", plain, packed)
		}
		if write(packed, randomMatrix(3, 3, 1)) == nil {
			t.Error("a matrix without labels took over the old words")
		}
		// The UCI repository compresses the counts alone.
		if err := errors.Join(write(packed, m), os.Remove(vocabulary+".gz")); err != nil {
			t.Fatal(err)
		}
		if write(plain, other) == nil || write(plain, m) != nil || !holds(packed, m) {
			t.Errorf("%s does not keep the words in %s", packed, vocabulary)
		}
	}
}

func TestSVMlightTargetsRoundTrip(t *testing.T) {
	const text = "1,0 1:2\n-1.5 qid:3 2:1\n 1:4\n"
	o := format.WriteOptions{Format: format.SVMlight}
	v := must(format.Read(t.Context(), strings.NewReader(text), options{OnTargets: func(targets []string) { o.Targets = targets }}))
	var file strings.Builder
	if err := format.Write(t.Context(), &file, v, o); file.String() != text {
		t.Errorf("got %q, %v", file.String(), err)
	}
}

func TestCheckWrite(t *testing.T) {
	dir := t.TempDir()
	for name, ok := range map[string]bool{"a.MTX.gz": true, "a.csv": true, "a.txt": false, "a.mtx.bz2": false, "missing/a.mtx": false} {
		if err := format.CheckWrite(filepath.Join(dir, name), format.WriteOptions{}); (err == nil) != ok {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if path := filepath.Join(dir, "a.mtx"); format.CheckWrite(path, format.WriteOptions{RowLabels: path}) == nil {
		t.Error("the labels may overwrite the matrix")
	}
}

func TestProjector(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "logs")
	space := must(must(dsm.NewSpace(2, 2, []float32{0.1, 2, 3, 4})).WithLabels(must(dsm.NewVocab([]string{"New York", `"`})), nil))
	if err := format.WriteProjector(t.Context(), dir, space); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"vectors.tsv": "0.1\t2\n3\t4\n", "metadata.tsv": "New York\n\"\n"} {
		if got := string(must(os.ReadFile(filepath.Join(dir, name)))); got != want {
			t.Errorf("%s holds %q", name, got)
		}
	}
}

func BenchmarkFormats(b *testing.B) {
	m := labelled(randomMatrix(5000, 300, 0.5), words("r", 5000), words("c", 300))
	for _, f := range format.Formats() {
		file := written(b, m, f)
		b.Run("read/"+string(f), func(b *testing.B) {
			b.SetBytes(int64(len(file)))
			for b.Loop() {
				must(format.Read(b.Context(), strings.NewReader(file), options{Format: f}))
			}
		})
		b.Run("write/"+string(f), func(b *testing.B) {
			b.SetBytes(int64(len(file)))
			for b.Loop() {
				written(b, m, f)
			}
		})
	}
}
