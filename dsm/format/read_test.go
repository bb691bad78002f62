package format_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/format"
)

type options = format.ReadOptions

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// show prints v as "[col col] row: 1 2 / row: 3 4", with such labels as it has.
func show(v dsm.Vectors) string {
	rows, _ := v.Dims()
	lines := make([]string, rows)
	for i := range lines {
		if lines[i] = strings.Trim(fmt.Sprint(mat.Row(nil, i, v)), "[]"); v.RowLabels() != nil {
			lines[i] = v.RowLabels().Label(i) + ": " + lines[i]
		}
	}
	if v.ColLabels() == nil {
		return strings.Join(lines, " / ")
	}
	return fmt.Sprint(v.ColLabels().Labels(), " ", strings.Join(lines, " / "))
}

// A readCase wants either what show prints or, after "!", a part of the error.
type readCase struct {
	text, want string
	o          options
}

func checkReads(t *testing.T, cases []readCase, formats ...format.Format) {
	t.Helper()
	for _, c := range cases {
		for _, c.o.Format = range formats {
			v, err := format.Read(t.Context(), strings.NewReader(c.text), c.o)
			cause, fails := strings.CutPrefix(c.want, "!")
			switch {
			case err == nil && show(v) != c.want:
				t.Errorf("%q as %q: got %q, want %q", c.text, c.o.Format, show(v), c.want)
			case err != nil && (!fails || !strings.Contains(err.Error(), cause)):
				t.Errorf("%q as %q: got the error %q, want %q", c.text, c.o.Format, err, c.want)
			}
		}
	}
}

func TestWordText(t *testing.T) {
	const upDown = "up: 1 0 2 / down: 0 1 2"
	checkReads(t, []readCase{
		{text: "3 2\n10\u00a0km 1 2\n\u00a0 3 4\n\u0085 5 6\n", want: "10\u00a0km: 1 2 / \u00a0: 3 4 / \u0085: 5 6"},
		{text: "3 2\ncaf\xc3 1 0\ncaf\xc4 0 1\ntea 1 1\n", want: "caf\xc3: 1 0 / caf\xc4: 0 1 / tea: 1 1"},
		{text: "caf\xe9 1 0\n", want: "café: 1 0", o: options{Encoding: "latin1"}},
		{text: "2 3\nup 1 0 2\ndown 0 1 2\n", want: upDown},
		{text: "up 1 0 2\ndown 0 1 2\n", want: upDown},
		{text: "\ufeff\r\n2 3 \r\n\r\n up  1 0 2 \r\ndown 0 1\t2", want: upDown},
		{text: "up\t1\t0\t2\rdown\t0\t1\t2\r", want: upDown},
		{text: "7 1 0 2\ndown 0 1 2\n", want: "7: 1 0 2 / down: 0 1 2"},
		{text: "a 1 2\n. . . 3 4\n", want: "a: 1 2 / . . .: 3 4"},
		{text: "2 1\na 3\nb 4\n", want: "2: 1 / a: 3 / b: 4", o: options{Header: format.No}},
		{text: "2 1\na 3\nb 4\n", want: "a: 3 / b: 4", o: options{Header: format.Yes}},
		{text: "a 16777217 1\nb 1e160 1e-170\n", want: "a: 1.6777217e+07 1 / b: 1e+160 1e-170"},
		{text: "3 2\nup 1 0\ndown 0 1\n", want: "!ends after 2 of the 3 vectors"},
		{text: "2 2\nup 1 0\ndown 0", want: `!line 3: expected 2 numbers after "down", found 1`},
		{text: "1 2\nup 1 0\ndown 0 1\n", want: "!line 3: the file holds more than the 1 vectors"},
		{text: "2 2\nup 1 0\n\ndown nan 1\n", want: `!line 4: expected a finite number, found "nan"`},
		{text: "4 2\nfig 1 0\nplum 0 1\nfig 5 5\npear 2 3\n", want: `!line 4: the word "fig" repeats line 2`},
	}, format.Word2Vec, format.GloVe)
}

func TestRepeatedWordsKeepTheFirstVector(t *testing.T) {
	var reports []string
	o := options{OnRepeat: func(err error) { reports = append(reports, err.Error()) }}
	checkReads(t, []readCase{{"5 2\nfig 1 0\nplum 0 1\nfig 5 5\npear 2 3\nplum 7 7\n", "fig: 1 0 / plum: 0 1 / pear: 2 3", o}}, "")
	if len(reports) != 2 || !strings.Contains(reports[0], `line 4: the word "fig"`) {
		t.Errorf("the reports are %q", reports)
	}
}

func TestWordBinary(t *testing.T) {
	const one, zero = "\x00\x00\x80\x3f", "\x00\x00\x00\x00"
	const file = "2 2\ncaf\xc3 " + one + zero + "caf\xc4 " + zero + one
	checkReads(t, []readCase{
		{text: file, want: "caf\xc3: 1 0 / caf\xc4: 0 1"},
		{text: file, want: "cafÃ: 1 0 / cafÄ: 0 1", o: options{Encoding: "latin1"}},
		{text: file[:len(file)-2], want: "!ends within vector 2 of 2"},
		{text: file + "tea " + one + one, want: "!more than the 2 vectors"},
	}, format.Word2VecBinary, "")
	checkReads(t, []readCase{{text: "1 2\na 0.1 0.2\n", want: "!the vectors are text"}}, format.Word2VecBinary)
}

func TestMatrixMarket(t *testing.T) {
	const banner = "%%MatrixMarket matrix coordinate real general\n"
	checkReads(t, []readCase{
		{text: banner + "2 2 5\n1 1 3\n1 1 4\n2 2 1\n1 2 2\n2 2 4\n", want: "7 2 / 0 5"},
		{text: banner + "2 3 3\n2 1 1D1\n% remark\n1 3 2\n2 3 16777217", want: "0 0 2 / 10 0 1.6777217e+07"},
		{text: "%%MatrixMarket matrix array real general\n2 3\n1\n2\n3\n4\n5\n1e160\n", want: "1 3 5 / 2 4 1e+160"},
		{text: banner + "2 2 1\n0 1 3\n", want: `!line 3: expected a row from 1 to 2, found "0"`},
		{text: banner + "2 2 1\n1 4294967297 3\n", want: "!line 3: expected a column from 1 to 2"},
		{text: banner + "2 2 1\n1 1 inf\n", want: "!line 3: expected a finite number"},
		{text: banner + "2 2 1\n1 1 1,5\n", want: "!line 3: expected a finite number"},
		{text: banner + "2 2 2\n1 1\n2 2 1\n", want: "!line 3: a finite number is missing"},
		{text: banner + "2 2 1\n1 1 1\n2 2 1\n", want: "!more than the 1 entries"},
		{text: banner + "9 9 100001\n" + strings.Repeat("1 2 3\n", 100_000) + "1 2 3 4\n", want: "!line 100003: expected the end of the line"},
	}, format.MatrixMarket, "")
}

func TestCoordinatesInAnyOrder(t *testing.T) {
	const side, entries = 500, 150_000
	random, want := rand.New(rand.NewPCG(1, 2)), mat.NewDense(side, side, nil)
	cells := make([][3]int, entries)
	for k := range cells {
		i, j, v := random.IntN(side), random.IntN(side), random.IntN(9)
		cells[k] = [3]int{i + 1, j + 1, v}
		want.Set(i, j, want.At(i, j)+float64(v))
	}
	sortBy := func(field, n int) {
		slices.SortFunc(cells[:n], func(a, b [3]int) int { return a[field] - b[field] })
	}
	for _, order := range [][2]int{{0, 0}, {0, 1000}, {0, entries}, {1, entries}} {
		sortBy(order[0], order[1])
		file := fmt.Appendf(nil, "%d\n%[1]d\n%d\n", side, entries)
		for _, cell := range cells {
			file = fmt.Appendln(file, cell[0], cell[1], cell[2])
		}
		if got, err := format.Read(dsm.WithWorkers(t.Context(), 3), bytes.NewReader(file), options{}); err != nil || !mat.Equal(got, want) {
			t.Errorf("with the first %d sorted by field %d the matrix differs: %v", order[1], order[0], err)
		}
	}
}

func TestTruncatedCompressionIsAnError(t *testing.T) {
	for _, f := range format.Formats() {
		path := filepath.Join(t.TempDir(), "m."+string(f)+".gz")
		must(0, format.WriteFile(t.Context(), path, randomMatrix(300, 40, 0.5), format.WriteOptions{}))
		whole := must(os.ReadFile(path))
		for _, size := range []int{20, len(whole) / 2, len(whole) - 9} {
			if _, err := format.Read(t.Context(), bytes.NewReader(whole[:size]), options{Format: f}); err == nil {
				t.Errorf("%s was read from %d of its %d bytes", f, size, len(whole))
			}
		}
	}
}

func TestSVMlight(t *testing.T) {
	checkReads(t, []readCase{
		{text: "1 1:2 3:4#x\n\n-1 # empty\n", want: "2 0 4 / 0 0 0"},
		{text: "1 qid:7 0:2 2:4\n", want: "2 0 4"},
		{text: "1 1:2\n", want: "0 2 0", o: options{ZeroBased: format.Yes, Cols: 3}},
		{text: "1 0:2\n", want: "!line 1: index 0", o: options{ZeroBased: format.No}},
		{text: "1 3:2\n", want: "!outside the 2 columns", o: options{Cols: 2}},
		{text: "1 1:1\n1 4294967297:2\n", want: "!line 2: index 4294967297 passes the limit"},
	}, format.SVMlight, "")
}

func TestTriplets(t *testing.T) {
	const pets = "[purr bark] cat: 1.5 0 / dog: 0 2"
	checkReads(t, []readCase{
		{text: "cat\tpurr\t1.5\ndog\tbark\t2\n", want: pets},
		{text: "1.5\tcat\tpurr\n2\tdog\tbark\n", want: pets},
		{text: "\ufeffPets;;\r\n;;\r\n\"noun\";\"verb\";\"n\"\r\ncat;purr;1,5\r\n\r\ndog ; bark ;2\r\n", want: pets},
		{text: "cat,purr,1.5,a remark\ndog,bark,2\n", want: pets},
		{text: ",noun,verb,n\n0,cat,purr,1.5\n1,dog,bark,2\n", want: pets},
		{text: "\"noun\" \"verb\" \"n\"\n\"1\" \"cat\" \"purr\" 1.5\n\"2\" \"dog\" \"bark\" 2\n", want: pets},
		{text: "value,col,row\n1.5,purr,cat\n2,bark,dog\n", want: pets},
		{text: "x,verb,n,noun\n9,purr,1.5,cat\n9,bark,2,dog\n", want: pets, o: options{Row: "Noun", Col: "2", Value: "n"}},
		{text: "ant\tbee\t16777216\n" + strings.Repeat("ant\tbee\t1\n", 3), want: "[bee] ant: 1.6777219e+07"},
		{text: "a\tb\na\tb\nc\tb\n", want: "[b] a: 2 / c: 1"},
		{text: "row,col,value\n1,1,1\n0,0,3\n0,0,4\n0,1,2\n1,1,4\n", want: "7 2 / 0 5"},
		{text: "2 3 1\n1 1 2\n", want: "2 0 0 / 0 0 1", o: options{ZeroBased: format.No}},
		{text: "a,b,1\nc,d,1,5\ne,f,2\ng,h,2\n", want: "!line 2: expected 3 fields, found 4"},
		{text: "a\tb\nc\td\t1\ne\tf\t2\n", want: "!line 1: column 3 is empty"},
		{text: "a,b,1O\nc,d,1\n", want: `!line 1: "1O" in column 3`},
		{text: "a,b,NA\nc,d,1\n", want: `!line 1: "NA" in column 3`},
		{text: "a,b,about 10\nc,d,1\n", want: `!line 1: "about 10" is not a number`},
		{text: "a,b,ten\na,d,1\n", want: `!line 1: "ten" is not a number`},
		{text: "\"a\nb\"\tc\t1\nd\te\t2\nf\tg\t3\n", want: "!line 1: column 2 is empty"},
		{text: "word,context\na,b\n", want: "!could be a header"},
		{text: "a,b,c\nx,y,1\n", want: `!no column is named "noun"`, o: options{Row: "noun", Col: "b"}},
	}, format.Triplets, "")
}

func TestTable(t *testing.T) {
	const pets = "[purr bark] cat: 1.5 0 / dog: 0 2"
	checkReads(t, []readCase{
		{text: "term\tpurr\tbark\ncat\t1.5\t0\ndog\t0\t2\n", want: pets},
		{text: "purr\tbark\ncat\t1.5\t0\ndog\t0\t2\n", want: pets},
		{text: "Pets, counted\n\n;purr;bark;\ncat;1,5;0;\n;;;\n\"dog\";0;2;\n", want: pets},
		{text: "term,purr,bark,note\ncat,1.5,0,checked\ndog,0,2,\n", want: pets},
		{text: "purr,bark,term\n1.5,0,cat\n0,2,dog\n", want: pets},
		{text: ",a,b\ncat,1,2\ndog,3,4\nTotal,4,6\n", want: `!the last row, "Total", is the sum`},
		{text: ",a,b,Grand Total\ncat,1,2,3\n", want: `!the last column, "Grand Total", is the sum`},
		{text: ",a\ncat,1\ndog,3\ntotal,5\n", want: "[a] cat: 1 / dog: 3 / total: 5"},
		{text: "cat,1.5,0\ndog,0,2\n", want: "cat: 1.5 0 / dog: 0 2"},
		{text: "a,b\n1,2\n3,4\n", want: "[a b] 1 2 / 3 4"},
		{text: "id,a,b\n7,1,2.5\n9,3.5,4\n", want: "[a b] 7: 1 2.5 / 9: 3.5 4"},
		{text: ",2001,2002\n7,1,2\n9,3,4\n", want: "[2001 2002] 7: 1 2 / 9: 3 4"},
		{text: "1 2\n3 4\n", want: "1 2 / 3 4"},
		{text: "term,2001,2002\ncat,1,2\n", want: "!line 1: the line could be a header"},
		{text: "term,2001,2002\ncat,1,2\n", want: "[2001 2002] cat: 1 2", o: options{Header: format.Yes}},
		{text: ",a,b\ncat,1,2\ndog,,2\nhen,1,2\n", want: "!line 3: column 2 is empty"},
		{text: ",a,b\ncat,1,2\ndog,1\nhen,1,2\n", want: "!line 3: expected 3 fields, found 2"},
		{text: ",a,b\ncat,1,2\ncat,1,2\n", want: `!line 3: the word "cat" repeats line 2`},
	}, format.Table, "")
	checkReads(t, []readCase{{text: "1,2,3\n4,5,6\n", want: "!could hold triplets or a table"}}, "")
}

func TestLyingHeadersCostLittle(t *testing.T) {
	const huge = "\x7f\xff\xff\xff"
	for _, c := range []struct {
		format format.Format
		text   string
	}{
		{format.Word2Vec, "900000000 300\nup 1 0\n"},
		{format.Word2Vec, "900000000 2\nup 1 0\n"},
		{format.Word2VecBinary, "900000000 2000000000\nup \x00\x00\x00\x00"},
		{format.MatrixMarket, "%%MatrixMarket matrix coordinate real general\n9 9 900000000000\n1 1 1\n"},
		{format.MatrixMarket, "%%MatrixMarket matrix coordinate real general\n2000000000 9 1\n1 1 1\n"},
		{format.MatrixMarket, "%%MatrixMarket matrix array real general\n2000000000 2000000000\n1\n"},
		{format.MatrixMarket, "%%MatrixMarket matrix array real general\n2000000000 0\n"},
		{format.UCI, "2000000000\n9\n2000000000\n1 1 1\n"},
		{format.SVDLIBCSparseText, "9 2000000000 2000000000\n0\n"},
		{format.SVDLIBCDenseText, "2000000000 2000000000\n0\n"},
		{format.SVDLIBCSparseBinary, huge + huge + huge},
		{format.SVDLIBCDenseBinary, huge + huge},
		{format.NPY, "\x93NUMPY\x01\x00\x45\x00{'descr': '<f8', 'fortran_order': False, 'shape': (900000000, 300), }"},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := format.Read(t.Context(), strings.NewReader(c.text), options{Format: c.format})
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; err == nil || used > 16<<20 {
			t.Errorf("%q: got %v after allocating %d bytes", c.text, err, used)
		}
	}
}

func TestCancelledReadAndWrite(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, f := range format.Formats() {
		m := randomMatrix(5, 4, 0.5)
		if _, err := format.Read(ctx, strings.NewReader(written(t, m, f)), options{Format: f}); !errors.Is(err, context.Canceled) {
			t.Errorf("reading %s: got %v", f, err)
		}
		if err := format.Write(ctx, new(strings.Builder), m, format.WriteOptions{Format: f}); !errors.Is(err, context.Canceled) {
			t.Errorf("writing %s: got %v", f, err)
		}
	}
}
