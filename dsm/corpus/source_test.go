package corpus

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/testenv"
)

// rowsOf shows each row as its label and its columns in alphabetical order.
func rowsOf(m *dsm.Matrix) string {
	var rows []string
	for i, label := range m.RowLabels().Labels() {
		var words []string
		m.DoRowNonZero(i, func(_, j int, v float64) {
			words = append(words, slices.Repeat([]string{m.ColLabels().Label(j)}, int(v))...)
		})
		slices.Sort(words)
		rows = append(rows, label+"="+strings.Join(words, " "))
	}
	return strings.Join(rows, "|")
}

const (
	prose = "Aa bb. Cc\ndd!\n \n\nEe\n"

	conllu = "# newdoc id = d1\n# text = Dogs bark.\n" +
		"1\tDogs\tdog\tNOUN\t_\t_\t2\tnsubj\t_\t_\n2\tbark\tbark\tVERB\t_\t_\t0\troot\t_\t_\n3\t.\t.\tPUNCT\t_\t_\t2\tpunct\t_\t_\n\n" +
		"# newpar\n1-2\tIt's\t_\t_\t_\t_\t_\t_\t_\t_\n1\tIt\t_\tPRON\t_\t_\t2\tnsubj\t_\t_\n2\t's\tbe\tVERB\t_\t_\t0\troot\t_\t_\n2.1\tgone\t_\t_\t_\t_\t_\t_\t_\t_\n\n" +
		"# newdoc id = d2\n1\tBark\tbark\tNOUN\t_\t_\t0\troot\t_\t_\n"

	vertical = "<?xml version=\"1.0\"?>\n<text id=\"t1\">\n<p>\n<s n=\"1\">\nDogs\tNNS\tdog\nbark\tVBP\tbark\n<\tSYM\t<unknown>\n</s>\n<s>\nR&amp;D\tNN\t<unknown>\n</s>\n</p>\n</text>\n" +
		"<text id='t2'>\n<s>\n<ne>\nBark\tNN\tbark\n</ne>\n</s>\n</text>\n"

	jsonLines = `{"id":7,"text":"aa\nbb","m":{"k":"x"}}` + "\n\n" + `{"id":"b","Text":null,"m":{"k":"y"}}` + "\n"
	sheet     = "Report\n\nID;Text\n7;\"aa;\nbb\"\n;\nb;cc\n"
)

func TestFormatsAndUnits(t *testing.T) {
	for _, c := range []struct {
		name, text     string
		o              Options
		field, idField string
		want           string
	}{
		{name: "f", text: prose, want: "f:1=aa bb cc|f:2=dd|f:5=ee"},
		{name: "f", text: prose, o: Options{Unit: BySentence}, want: "f:1=aa bb|f:2=cc dd|f:3=ee"},
		{name: "f", text: prose, o: Options{Unit: ByParagraph}, want: "f:1=aa bb cc dd|f:2=ee"},
		{name: "f", text: prose, o: Options{Unit: ByFile}, want: "f=aa bb cc dd ee"},
		{name: "f.jsonl", text: jsonLines, want: "f.jsonl:1=aa bb|f.jsonl:3="},
		{name: "f.jsonl", text: jsonLines, field: "m.k", idField: "id", want: "7=x|b=y"},
		{name: "f.jsonl", text: jsonLines, idField: "id", o: Options{Unit: ByLine}, want: "7:1=aa|7:2=bb"},
		{name: "f.jsonl", text: jsonLines, field: "m.k", o: Options{Unit: ByFile}, want: "f.jsonl=x y"},
		{name: "f.CSV", text: sheet, idField: "id", want: "7=aa bb|b=cc"},
		{name: "f.tsv", text: "n\ttext\n1\taa, bb\n", want: "f.tsv:2=aa bb"},
		{name: "f.conllu", text: conllu, want: "f.conllu:1=bark dogs|f.conllu:2='s it|f.conllu:3=bark"},
		{name: "f.conllu", text: conllu, o: Options{Unit: ByDocument, Lemma: true}, want: "d1=bark be dog it|d2=bark"},
		{name: "f.conllu", text: conllu, o: Options{Unit: ByFile, TagSuffix: true, Tags: []string{"noun", "V*"}, StopWords: []string{"'s", "Dogs_NOUN"}}, want: "f.conllu=bark_NOUN bark_VERB"},
		{name: "f.conllu", text: conllu, o: Options{Kind: Dependency, Lemma: true}, want: "bark=dog/nsubj|be=it/nsubj|dog=bark/nsubj-1|it=be/nsubj-1"},
		{name: "f.vrt", text: vertical, want: "f.vrt:1=bark dogs|f.vrt:2=r&d|f.vrt:3=bark"},
		{name: "f.vrt", text: vertical, o: Options{Unit: ByParagraph}, want: "f.vrt:1=bark dogs r&d|f.vrt:2=bark"},
		{name: "f.vrt", text: vertical, o: Options{Unit: ByDocument, Lemma: true, Tags: []string{"N*"}}, want: "t1=dog r&d|t2=bark"},
	} {
		if c.o.Kind == "" {
			c.o.Kind = DocumentTerm
		}
		for _, text := range []string{c.text, "\ufeff" + strings.ReplaceAll(c.text, "\n", "\r\n"), strings.TrimSuffix(strings.ReplaceAll(c.text, "\n", "\r"), "\r")} {
			for _, size := range []int{1, 5, 30, 1000} {
				source := Reader(c.name, iotest.OneByteReader(strings.NewReader(text)))
				source.Field, source.IDField = c.field, c.idField
				if counts, err := countInChunks(t.Context(), c.o, size, source); err != nil {
					t.Errorf("%q: %v", text, err)
				} else if got := rowsOf(counts.Matrix); got != c.want {
					t.Errorf("%q by %q in chunks of %d:\n got %s\nwant %s", text, c.o.Unit, size, got, c.want)
				}
			}
		}
	}
}

func TestEncodings(t *testing.T) {
	for encoding, text := range map[string]string{"latin1": "caf\xe9 x", "utf-8": "café\xffx", "": "\xff\xfec\x00a\x00f\x00\xe9\x00 \x00x\x00"} {
		source := stream("", text)
		source.Encoding = encoding
		checkCells(t, mustCount(t, Options{}, source).Matrix, cells{"café x": 1, "x café": 1})
	}
}

func TestStrayBytesPassOnlyWhereAllowed(t *testing.T) {
	allowed := stream("a", "caf\xe9 x")
	allowed.Encoding = "utf-8"
	if _, err := Count(dsm.WithWorkers(t.Context(), 1), Options{}, allowed, stream("b", "caf\xe9 x")); err == nil || !strings.Contains(err.Error(), "b: line 1") {
		t.Errorf("got %v", err)
	}
}

func TestFolder(t *testing.T) {
	var packed bytes.Buffer
	z := gzip.NewWriter(&packed)
	_, err := z.Write([]byte("zipped"))
	err = errors.Join(err, z.Close())
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"d/a.txt": "one\x00\ntwo", "d/empty.md": "", "d/sub/b.TXT.gz": packed.String(), "outside/c.txt": "linked",
		"d/.hidden": "no", "d/.git/config": "no", "d/photo.jpg": "\xff\xd8\xff\xe0\x00\x10JFIF", "d/meta.json": "{\n}",
	} {
		err = errors.Join(err, os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o600))
	}
	if err != nil {
		t.Fatal(err)
	}
	for link, target := range map[string]string{"d/sub/loop": "..", "d/again.txt": "a.txt", "d/broken": "gone", "d/z": "../outside"} {
		if err := os.Symlink(target, link); err != nil {
			t.Skip(err)
		}
	}
	o, source := Options{Kind: DocumentTerm, Unit: ByFile}, Files("d", "./d/a.txt")
	counts := mustCount(t, o, source)
	if got, want := rowsOf(counts.Matrix), "d/a.txt=one two|d/empty.md=|d/sub/b.TXT.gz=zipped|d/z/c.txt=linked"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	var skipped []string
	for _, s := range counts.Skipped {
		skipped = append(skipped, filepath.Base(s.Path))
	}
	if want := []string{"broken", "meta.json", "photo.jpg"}; !slices.Equal(skipped, want) {
		t.Errorf("skipped %v, want %v", counts.Skipped, want)
	}
	source.Include = []string{"*.txt"}
	if got := mustCount(t, o, source).Units; got != 3 {
		t.Errorf("%d files match *.txt, want 3", got)
	}
}

func TestTreebanks(t *testing.T) {
	for name, want := range map[string][2]int{"en": {25, 518}, "fr": {16, 540}} {
		source := Files(testenv.Shared(t, "formats/conllu/"+name+"_pud_sample.conllu"))
		counts := mustCount(t, Options{Kind: Dependency, Tokenizer: Tokenizer{Split: Spaces}}, source)
		// Every word but the root of its sentence has one arc, counted from both ends.
		if sentences, words := want[0], want[1]; counts.Units != sentences || counts.Tokens != int64(words) || counts.Matrix.Marginals().Total != float64(2*(words-sentences)) {
			t.Errorf("%s: %d sentences, %d words, sum %v", name, counts.Units, counts.Tokens, counts.Matrix.Marginals().Total)
		}
	}
}

// fuzzFormat checks that no input panics, and that chunks do not change the result.
func fuzzFormat(f *testing.F, name, seed string, options ...Options) {
	for _, unit := range []Unit{"", BySentence, ByParagraph, ByDocument, ByFile} {
		options = append(options, Options{Kind: DocumentTerm, Unit: unit})
	}
	for i := range options {
		f.Add(seed, uint8(i), uint8(i))
	}
	f.Fuzz(func(t *testing.T, text string, which, size uint8) {
		o := options[int(which)%len(options)]
		whole, err1 := Count(dsm.WithWorkers(t.Context(), 1), o, stream(name, text))
		cut, err2 := countInChunks(t.Context(), o, 1+int(size), stream(name, text))
		if (err1 == nil) != (err2 == nil) {
			t.Fatalf("whole: %v; in chunks: %v", err1, err2)
		}
		if err1 == nil && (!maps.Equal(cellsOf(whole.Matrix), cellsOf(cut.Matrix)) || !whole.Matrix.RowLabels().Equal(cut.Matrix.RowLabels())) {
			t.Fatalf("whole: %s\nin chunks: %s", rowsOf(whole.Matrix), rowsOf(cut.Matrix))
		}
	})
}

func FuzzPlain(f *testing.F) {
	fuzzFormat(f, "f", prose+"漢。字 a", Options{Phrases: []string{"aa bb"}})
}
func FuzzJSONLines(f *testing.F) { fuzzFormat(f, "f.jsonl", jsonLines) }
func FuzzCSV(f *testing.F)       { fuzzFormat(f, "f.csv", sheet) }
func FuzzCoNLLU(f *testing.F)    { fuzzFormat(f, "f.conllu", conllu, Options{Kind: Dependency}) }
func FuzzVertical(f *testing.F) {
	fuzzFormat(f, "f.vrt", vertical, Options{Lemma: true, TagSuffix: true})
}

func BenchmarkSmallFiles(b *testing.B) {
	dir := b.TempDir()
	for i := range 2000 {
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprint(i)), []byte(zipfText(uint64(i), 10, latin, " ")), 0o600); err != nil {
			b.Fatal(err)
		}
	}
	for b.Loop() {
		mustCount(b, Options{Kind: DocumentTerm, Unit: ByFile}, Files(dir))
	}
}
