package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
)

// readAll returns the records as "a|b/c|d".
func readAll(text string, o Options) (string, error) {
	r, err := NewReader(strings.NewReader(text), o)
	if err != nil {
		return "", err
	}
	var rows []string
	for {
		record, err := r.Read()
		if errors.Is(err, io.EOF) {
			return strings.Join(rows, "/"), nil
		} else if err != nil {
			return "", err
		}
		rows = append(rows, string(bytes.Join(record.Fields[:record.Width()], []byte("|"))))
	}
}

func TestSavedFormsReadAlike(t *testing.T) {
	for name, text := range map[string]string{
		"tabs":             "a\tb\tn\nx\ty\t1\nz\tw\t2\n",
		"CRLF and mark":    "\ufeffa,b,n\r\nx,y,1\r\nz,w,2",
		"CR":               "a,b,n\rx,y,1\rz,w,2\r",
		"sep line":         "sep=;\r\na;b;n\nx;y;1\nz;w;2\n",
		"quotes":           `"a","b","n"` + "\n" + `"x", "y" ,"1"` + "\n" + `"z","w","2"`,
		"quotes and tabs":  "\"a\"\t\"b\"\t\"n\"\r\n\"x\"\t\"y\"\t1\r\nz\tw\t2\r\n",
		"title":            "My counts, by word\n\na,b,n\nx,y,1\nz,w,2\n",
		"padded titles":    "Counts;;\nMade;2024;\n;;\na;b;n\nx;y;1\n;;\nz;w;2\n;;\n",
		"spaces":           "The counts of some words\n a  b n\nx y   1 \nz w 2\n",
		"stray spaces":     "a , b , n\n x,y ,1 \n  \nz,w,2\n",
		"margin and trail": ",a,b,n,\n,x,y,1,\n,z,w,2,\n",
		"bars":             "a|b|n\nx|y|1\nz|w|2\n",
	} {
		for _, o := range []Options{{}, {Names: []string{"B"}}} {
			if got, err := readAll(text, o); got != "a|b|n/x|y|1/z|w|2" {
				t.Errorf("%s, %v: got %q, %v", name, o, got, err)
			}
		}
	}
}

func TestTextStaysIntact(t *testing.T) {
	for _, c := range []struct {
		text, want string
		o          Options
	}{
		{text: "\"\tthe\t5\n\"\t\"\t3\n\"a\tb\"\t1\n", want: `"|the|5/"|"|3/"a|b"|1`},
		{text: "\u00a0\t#\t1\n#\t,\t2\n", want: "\u00a0|#|1/#|,|2"},
		{text: "a,\"b, \"\"c\"\"\nd\"\n\"e\" f,g\n", want: "a|b, \"c\"\nd/\"e\" f|g"},
		{text: "cat\tdog\nx\ty\t1\nz\tw\t2\n", want: "cat|dog/x|y|1/z|w|2"},
		{text: "text\nOne, two\n\"Three,\nfour\"\n", want: "text/One, two/Three,\nfour", o: Options{Names: []string{"text"}}},
		{text: "id\ttext\n1\t\"a\nb\"\n", want: "id|text/1|a\nb", o: Options{Prose: true}},
	} {
		if got, err := readAll(c.text, c.o); got != c.want {
			t.Errorf("%q: got %q, %v", c.text, got, err)
		}
	}
}

func TestOpenQuoteNamesItsLine(t *testing.T) {
	_, err := readAll("title\na,b\n\"1\n\",2\n3,4\n5,\"6\n7,8\n", Options{})
	if err == nil || !strings.HasPrefix(err.Error(), "line 6: a quote") {
		t.Errorf("got %v", err)
	}
}

func TestNumbers(t *testing.T) {
	for text, want := range map[string]string{
		"a;1,5\nb;1,234\nc;1.234\n":          "[1.5 1.234 1234]",
		"a\t1,234\nb\t0.5\nc\t1,234,567.5\n": "[1234 0.5 1.2345675e+06]",
		"a;−2\nb;1 000\nc;1.234\n":           "[-2 1000 1.234]",
		"a;7\nb;1,234\n":                     `line 2: "1,234" in column 2 could be 1234 or 1.234`,
		"a,1\nb,NaN\n":                       `line 2: "NaN" in column 2 is not a finite number`,
	} {
		r, _ := NewReader(strings.NewReader(text), Options{})
		var values []float64
		var got string
		for _, record := range r.Sample() {
			v, err := record.Number(1)
			values = append(values, v)
			if got = fmt.Sprint(values); err != nil {
				got = err.Error()
			}
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestLongFileAgreesWithEncodingCSV(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var text strings.Builder
	w := csv.NewWriter(&text)
	var want []string
	for i := range 40_000 {
		row := []string{fmt.Sprint(i), "a" + strings.Repeat([]string{"\n", `"`, ",", "b; c"}[random.IntN(4)], random.IntN(9)) + "z"}
		want = append(want, strings.Join(row, "|"))
		_ = w.Write(row)
	}
	w.Flush()
	if got, err := readAll(text.String(), Options{}); got != strings.Join(want, "/") {
		t.Errorf("the records differ: %v", err)
	}
}

func FuzzReader(f *testing.F) {
	f.Add("sep=;\nTitle\na;\"b\"\"\n\";1,5\n", "a", false)
	f.Add("\ta\tb\r\n\"\t1\t2\r\n", "", true)
	f.Fuzz(func(t *testing.T, text, name string, prose bool) {
		r, err := NewReader(strings.NewReader(text), Options{Names: strings.Fields(name), Prose: prose})
		if err != nil {
			t.Fatal(err)
		}
		for _, want := range r.Sample() {
			got, err := r.Read()
			if err != nil || got.Line != want.Line || fmt.Sprint(got.Fields) != fmt.Sprint(want.Fields) {
				t.Fatalf("read %v, %v; the sample has %v", got, err, want)
			}
			if _, err := got.Number(0); err == nil && !got.IsNumber(0) {
				t.Fatalf("%q is a number and is not", got.Field(0))
			}
		}
	})
}

func BenchmarkRead(b *testing.B) {
	text := strings.Repeat("abandonment\tsubj\tbe\t14\twritten\n", 100_000)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		r, err := NewReader(strings.NewReader(text), Options{})
		for err == nil {
			_, err = r.Read()
		}
	}
}
