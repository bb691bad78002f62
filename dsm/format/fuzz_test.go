package format_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/format"
)

// fuzzReader checks that any bytes give an error or a matrix, and that such a
// matrix survives being written and read again. The flags vary the options.
func fuzzReader(f *testing.F, as format.Format, seeds ...string) {
	for _, each := range format.Formats() {
		if as == each || as == "" {
			seeds = append(seeds, written(f, labelled(randomMatrix(3, 4, 0.7), words("r", 3), words("c", 4)), each))
		}
	}
	for _, seed := range seeds {
		f.Add([]byte(seed), byte(0))
	}
	f.Fuzz(func(t *testing.T, file []byte, flags byte) {
		o := options{Format: as, Header: format.Choice(flags % 3), LabelColumn: format.Choice(flags / 3 % 3), ZeroBased: format.Choice(flags / 9 % 3)}
		if flags >= 128 {
			o.OnRepeat, o.Row, o.Col = func(error) {}, "2", "row"
		}
		v, err := format.Read(t.Context(), bytes.NewReader(file), o)
		if err != nil {
			return
		}
		if rows, cols := v.Dims(); max(rows, cols) > 100 {
			return
		}
		again, err := format.Read(t.Context(), strings.NewReader(written(t, v, format.MatrixMarket)), options{})
		if err != nil || !sameByLabel(again, labelled(must(dsm.AsMatrix(t.Context(), v)), nil, nil)) {
			t.Errorf("the matrix changed: %v", err)
		}
	})
}

func FuzzAnyFormat(f *testing.F)      { fuzzReader(f, "") }
func FuzzNPZ(f *testing.F)            { fuzzReader(f, format.NPZ) }
func FuzzNPY(f *testing.F)            { fuzzReader(f, format.NPY) }
func FuzzUCI(f *testing.F)            { fuzzReader(f, format.UCI) }
func FuzzSparseText(f *testing.F)     { fuzzReader(f, format.SVDLIBCSparseText) }
func FuzzSparseBinary(f *testing.F)   { fuzzReader(f, format.SVDLIBCSparseBinary) }
func FuzzDenseText(f *testing.F)      { fuzzReader(f, format.SVDLIBCDenseText) }
func FuzzDenseBinary(f *testing.F)    { fuzzReader(f, format.SVDLIBCDenseBinary) }
func FuzzWord2VecBinary(f *testing.F) { fuzzReader(f, format.Word2VecBinary) }
func FuzzWord2Vec(f *testing.F)       { fuzzReader(f, format.Word2Vec, "a 1e40 2\n. . 3 4\na 5 6\n") }
func FuzzSVMlight(f *testing.F)       { fuzzReader(f, format.SVMlight, "# a\n1,2 qid:1 0:1 5:2e3 # b\n") }
func FuzzTable(f *testing.F)          { fuzzReader(f, format.Table, "Title\na;\"b\"\nx;1,5;2\n") }
func FuzzTriplets(f *testing.F)       { fuzzReader(f, format.Triplets, ",row,col,value\n0,1,\"'=b\",2\n") }

func FuzzMatrixMarket(f *testing.F) {
	fuzzReader(f, format.MatrixMarket,
		"%%MatrixMarket matrix array real skew-symmetric\n3 3\n1\n2\n3\n",
		"%%MatrixMarket matrix coordinate pattern symmetric\n3 3 2\n2 1\n3 3\n")
}

func FuzzMarginals(f *testing.F) {
	f.Add([]byte("kind,term,f\nrow,a,1\ncol,b,2\ntotal,N,9\n"))
	path, m := filepath.Join(f.TempDir(), "marginals"), labelled(randomMatrix(1, 1, 0), []string{"a"}, []string{"b"})
	f.Fuzz(func(t *testing.T, file []byte) {
		if err := os.WriteFile(path, file, 0o600); err != nil {
			t.Fatal(err)
		}
		if marginals, err := format.ReadMarginals(t.Context(), path, m, format.MarginalsOptions{}); err == nil {
			must(m.WithMarginals(marginals))
		}
	})
}
