package corpus

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/semspace/semspace/dsm"
)

// cells maps "row column" to a value.
type cells map[string]float64

func cellsOf(m *dsm.Matrix) cells {
	c := cells{}
	m.DoNonZero(func(i, j int, v float64) { c[m.RowLabels().Label(i)+" "+m.ColLabels().Label(j)] = v })
	return c
}

func checkCells(t *testing.T, m *dsm.Matrix, want cells) {
	t.Helper()
	if got := cellsOf(m); !maps.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= 1e-12*b }) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func mustCount(t testing.TB, o Options, sources ...Source) *Counts {
	t.Helper()
	counts, err := Count(t.Context(), o, sources...)
	if err != nil {
		t.Fatal(err)
	}
	return counts
}

func stream(name, text string) Source { return Reader(name, strings.NewReader(text)) }

// countInChunks counts on three workers with chunks of the given size.
func countInChunks(ctx context.Context, o Options, size int, source Source) (*Counts, error) {
	return Counter{options: o, lists: newWordLists(&o)}.count(dsm.WithWorkers(ctx, 3), []Source{source}, size)
}

// zipfText returns lines of made-up words, some of them common and many rare.
func zipfText(seed uint64, lines int, alphabet []rune, space string) string {
	r := rand.New(rand.NewPCG(seed, 0))
	zipf := rand.NewZipf(r, 1.2, 2, 300_000)
	var b strings.Builder
	for range lines {
		for range 1 + r.IntN(30) {
			for n, base := zipf.Uint64()*7919+1, uint64(len(alphabet)); n > 0; n /= base {
				b.WriteRune(alphabet[n%base])
			}
			b.WriteString(space)
		}
		b.WriteByte('\n')
	}
	return b.String()
}

var latin = []rune("abcdefghijklmnopqrstuvwxyz")

func TestWindowArithmetic(t *testing.T) {
	const text = "red fox red hen\nhen fox\n"
	checkCells(t, mustCount(t, Options{Window: 2}, stream("", text)).Matrix,
		cells{"red red": 2, "red fox": 2, "fox red": 2, "red hen": 1, "hen red": 1, "fox hen": 2, "hen fox": 2})
	checkCells(t, mustCount(t, Options{Window: 2, Decay: Harmonic}, stream("", text)).Matrix,
		cells{"red red": 1, "red fox": 2, "fox red": 2, "red hen": 1, "hen red": 1, "fox hen": 1.5, "hen fox": 1.5})
}

func TestVeryLongLine(t *testing.T) {
	text := strings.Repeat("tick tock ", 20_000) + "bell\n"
	for _, size := range []int{100, 1 << 20} {
		counts, err := countInChunks(t.Context(), Options{Window: 1}, size, stream("", text))
		if err != nil || counts.Tokens != 40_001 || counts.Units != 1 {
			t.Fatalf("got %+v, %v", counts, err)
		}
		checkCells(t, counts.Matrix, cells{"tick tock": 39_999, "tock tick": 39_999, "tock bell": 1, "bell tock": 1})
	}
}

func TestLongTextInMemoryIsOneDocument(t *testing.T) {
	counts := mustCount(t, Options{Kind: DocumentTerm}, Strings("a", strings.Repeat("b\r\nc ", 100_000), "d"))
	checkCells(t, counts.Matrix, cells{"0 a": 1, "1 b": 100_000, "1 c": 100_000, "2 d": 1})
}

func TestSumsPassFloat32(t *testing.T) {
	const n, window = 84_001, 101 // the sum is odd and above 2²⁴
	counts := mustCount(t, Options{Window: window, Side: Right}, Strings(strings.Repeat("a ", 2*n)))
	checkCells(t, counts.Matrix, cells{"a a": 2*n*window - window*(window+1)/2})
}

func TestShapePasses32Bits(t *testing.T) {
	const n = 70_000
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "w%05d ", i)
	}
	m := mustCount(t, Options{Window: 1, Side: Right}, stream("", text.String())).Matrix
	m.DoNonZero(func(i, j int, v float64) {
		if j != i+1 || v != 1 {
			t.Fatalf("cell (%d, %d) is %v", i, j, v)
		}
	})
	if m.NNZ() != n-1 {
		t.Errorf("%d cells, want %d", m.NNZ(), n-1)
	}
}

// plainCount counts words between spaces by the definitions, with maps.
func plainCount(text string, o Options) (want cells, lexicon []string) {
	var lines [][]string
	count, documents := map[string]int{}, map[string]int{}
	for line := range strings.Lines(text) {
		words := strings.Fields(line)
		lines = append(lines, words)
		for i, w := range words {
			count[w]++
			documents[w] += oneIf(slices.Index(words, w) == i)
		}
	}
	passed := 0
	for _, w := range slices.SortedFunc(maps.Keys(count), func(a, b string) int { return cmp.Or(count[b]-count[a], cmp.Compare(a, b)) }) {
		ok := count[w] >= o.MinCount && count[w] <= cmp.Or(o.MaxCount, math.MaxInt) && documents[w] >= o.MinDocs &&
			float64(documents[w])/float64(len(lines)) <= cmp.Or(o.MaxDocShare, 1) && passed < cmp.Or(o.MaxTerms, math.MaxInt)
		if (ok || slices.Contains(o.Targets, w) || slices.Contains(o.Features, w)) && !slices.Contains(o.StopWords, w) {
			lexicon, passed = append(lexicon, w), passed+oneIf(ok)
		}
	}
	in := func(list []string, w string) bool {
		return slices.Contains(lexicon, w) && (list == nil || slices.Contains(list, w))
	}
	want = cells{}
	for number, words := range lines {
		if !o.KeepGaps {
			words = slices.DeleteFunc(words, func(w string) bool { return !in(nil, w) })
		}
		for i, w := range words {
			switch chosen := in(append(slices.Clone(o.Targets), o.Features...), w); {
			case o.Kind == DocumentTerm && chosen:
				want[fmt.Sprint(number+1, " ", w)]++
			case o.Kind == TermDocument && chosen:
				want[fmt.Sprint(w, " ", number+1)]++
			}
			for j, c := range words {
				d := max(i-j, j-i)
				if o.Kind != TermTerm || d == 0 || d > o.Window || o.Side == Left && j > i || o.Side == Right && j < i || !in(o.Targets, w) || !in(o.Features, c) {
					continue
				}
				c += map[Mark]string{Position: fmt.Sprintf("/%+d", j-i), Direction: []string{"/L", "/R"}[oneIf(j > i)]}[o.Mark]
				want[w+" "+c] += map[Decay]float64{Flat: 1, Harmonic: 1 / float64(d), Linear: float64(o.Window-d+1) / float64(o.Window)}[o.Decay]
			}
		}
	}
	return want, lexicon
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func TestAgainstPlainCounting(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for seed := range uint64(250) {
		text := zipfText(seed, 15, latin, " ")
		words := strings.Fields(text)
		list := func() []string { return pick(r, nil, nil, words[r.IntN(20):][:8]) }
		o := Options{
			Kind: pick(r, TermTerm, TermTerm, DocumentTerm, TermDocument), Window: 1 + r.IntN(12), KeepGaps: pick(r, true, false),
			Decay: pick(r, Flat, Linear, Harmonic), Side: pick(r, Both, Left, Right), Mark: pick(r, Unmarked, Direction, Position),
			MinCount: r.IntN(3), MaxCount: pick(r, 0, 9), MinDocs: r.IntN(3), MaxDocShare: pick(r, 0, 0.4), MaxTerms: pick(r, 0, 10),
			StopWords: list(), Targets: list(), Features: list(),
		}
		want, lexicon := plainCount(text, o)
		counts, err := countInChunks(t.Context(), o, 1+r.IntN(300), stream("", text))
		if len(want) == 0 && errors.Is(err, ErrEmpty) {
			continue
		} else if err != nil {
			t.Fatalf("%+v: %v", o, err)
		}
		checkCells(t, counts.Matrix, want)
		if got := counts.Lexicon.Terms.Labels(); !slices.Equal(got, lexicon) {
			t.Errorf("lexicon %v, want %v", got, lexicon)
		}
		if t.Failed() {
			t.Fatalf("with %+v", o)
		}
	}
}

func TestSameAtAnyWorkerCount(t *testing.T) {
	text := zipfText(1, 20_000, latin, " ")
	for _, o := range []Options{{Decay: Harmonic, Subsample: 1e-3, MinCount: 2}, {Kind: TermDocument, MinDocs: 2}} {
		var first *dsm.Matrix
		for _, workers := range []int{1, 2, 8} {
			counts, err := Count(dsm.WithWorkers(t.Context(), workers), o, stream("", text))
			if err != nil {
				t.Fatal(err)
			}
			m := counts.Matrix
			first = cmp.Or(first, m)
			o1, c1, v1 := first.Raw()
			o2, c2, v2 := m.Raw()
			if !slices.Equal(o1, o2) || !slices.Equal(c1, c2) || !slices.Equal(v1, v2) || !m.RowLabels().Equal(first.RowLabels()) {
				t.Errorf("%+v differs on %d workers", o, workers)
			}
		}
	}
}

func TestSubsampleKeepsTheStatedShare(t *testing.T) {
	// a has f = 1/2, so t = 1/8 keeps half of it; each other word has f = 1/16 and stays.
	text := strings.Repeat("b a c a d a e a f a g a h a i a\n", 5000)
	count := func(seed uint64) float64 {
		o := Options{Window: 1, Side: Right, KeepGaps: true, Subsample: 0.125, Seed: seed}
		return cellsOf(mustCount(t, o, Strings(text)).Matrix)["b a"]
	}
	if a, b := count(1), count(2); a == b || math.Abs(a-2500) > 140 || math.Abs(b-2500) > 140 { // 4 standard deviations
		t.Errorf("two seeds kept %v and %v of 5000", a, b)
	}
}

func TestWordLists(t *testing.T) {
	o := Options{Window: 1, Side: Right, KeepGaps: true, Phrases: []string{"New York", "new york city", "北京大学"}, StopWords: []string{"OF", "e-mail"}}
	counts := mustCount(t, o, Strings("in New York City of new york state", "new\nyork e-mail x", "在 北京大学 new"))
	checkCells(t, counts.Matrix, cells{"in new_york_city": 1, "new_york state": 1, "在 北京大学": 1, "北京大学 new": 1})
}

func TestCounterRepeatsTheCount(t *testing.T) {
	text := zipfText(2, 200, latin, " ")
	words := strings.Fields(text)
	for _, o := range []Options{
		{MinCount: 3, Decay: Linear, Subsample: 0.01, Seed: 7, Phrases: []string{words[0] + " " + words[1]}},
		{MinCount: 3, KeepGaps: true, Mark: Position, StopWords: words[:3], Features: words[:50], Tokenizer: Tokenizer{MinLength: 4}},
		{Kind: DocumentTerm, MinDocs: 3},
	} {
		trained := mustCount(t, o, stream("", text))
		var loaded Options
		saved, err := json.Marshal(o)
		if err := errors.Join(err, json.Unmarshal(saved, &loaded)); err != nil || !reflect.DeepEqual(o, loaded) {
			t.Fatalf("%s loads as %+v, %v", saved, loaded, err)
		}
		counter, err := NewCounter(loaded, trained.Lexicon)
		if err != nil {
			t.Fatal(err)
		}
		again, err := counter.Count(t.Context(), stream("", text))
		if err != nil {
			t.Fatal(err)
		}
		got := cellsOf(again.Matrix)
		maps.DeleteFunc(got, func(cell string, _ float64) bool {
			_, known := trained.Matrix.RowLabels().Index(strings.Fields(cell)[0])
			return !known
		})
		checkCells(t, trained.Matrix, got)
	}
}

func TestCounterOnNewText(t *testing.T) {
	count := func(o Options, texts ...string) *dsm.Matrix {
		counter, err := NewCounter(o, Lexicon{Terms: mustCount(t, o, Strings("a b the")).Lexicon.Terms})
		if err != nil {
			t.Fatal(err)
		}
		counts, err := counter.Count(t.Context(), Strings(texts...))
		if err != nil {
			t.Fatal(err)
		}
		return counts.Matrix
	}
	checkCells(t, count(Options{Window: 1, StopWords: []string{"the"}}, "a x the y b", "z"),
		cells{"a b": 1, "b a": 1, "x a": 1, "x b": 1, "y a": 1, "y b": 1})
	if m := count(Options{Kind: DocumentTerm}, ""); m.RowLabels().Len() != 1 || m.ColLabels().Len() != 3 || m.NNZ() != 0 {
		t.Errorf("an empty query gave %v", cellsOf(m))
	}
}

func TestShortQueryAgainstALargeLexicon(t *testing.T) {
	o := Options{Kind: DocumentTerm}
	counter, err := NewCounter(o, mustCount(t, o, Strings(zipfText(4, 500, latin, " "), "cat dog")).Lexicon)
	if err != nil {
		t.Fatal(err)
	}
	counts, err := counter.Count(t.Context(), Strings("dog unheard cat Dog", "", "cat"))
	if err != nil {
		t.Fatal(err)
	}
	checkCells(t, counts.Matrix, cells{"0 dog": 2, "0 cat": 1, "2 cat": 1})
}

func TestOwnTokenizer(t *testing.T) {
	o := Options{Tokenizer: Tokenizer{Func: func(text string) []string { return strings.Split(text, "|") }}}
	checkCells(t, mustCount(t, o, Strings("A a||b")).Matrix, cells{"A a b": 1, "b A a": 1})
	if _, err := json.Marshal(o); err == nil {
		t.Error("options with a function were saved")
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	for _, c := range []struct {
		o      Options
		source Source
		want   string
	}{
		{Options{}, Files(), "corpus is empty"},
		{Options{}, stream("", " \n\n"), "corpus is empty"},
		{Options{}, Strings("?!"), "empty of words"},
		{Options{MinCount: 5}, Strings("a b a"), `minimum count of 5; the most frequent, "a", has a count of 2`},
		{Options{}, Strings("a", "b"), "no two of the kept words meet"},
		{Options{Targets: []string{"x"}}, Strings("a b"), "targets"},
		{Options{Features: []string{"x"}}, Strings("a b"), "features"},
		{Options{Window: -1}, Strings("a b"), "window of -1"},
		{Options{Subsample: math.NaN()}, Strings("a b"), "threshold NaN"},
		{Options{Decay: "steep"}, Strings("a b"), `unknown decay "steep"`},
		{Options{Lemma: true}, Strings("a b"), "lemmas and tags need"},
		{Options{Kind: Dependency}, stream("a.txt", "a b"), "a.txt: dependencies need the format conllu"},
		{Options{Kind: DocumentTerm}, Documents(Document{"x", "a"}, Document{"x", "b"}), `"x"`},
		{Options{}, Files("no/such/file"), "no/such/file"},
		{Options{}, stream("a.txt", "a b\ncaf\xe9 au lait"), "a.txt: line 2 is not valid UTF-8"},
		{Options{}, stream("a.png", "\x89PNG\r\n\x1a\n\x00\x00"), "a.png: it is not text"},
		{Options{}, stream("a.gz", "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03"), "a.gz: reading gzip data"},
		{Options{}, stream("a.jsonl", `{"text":"a"}`+"\n"+`{"body":"a"}`), `line 2: there is no field "text": name one of ["body"]`},
		{Options{}, stream("a.json", "[\n{}\n]"), "one whole object on each line"},
		{Options{}, stream("a.csv", "id,body\n1,a b\n"), `"text"`},
		{Options{}, stream("a.csv", "id,text\n1,a b\n2,c, d\n"), "line 3: 3 fields under a header of 2"},
		{Options{}, stream("a.conllu", "1\ta\n"), "line 1: CoNLL-U needs 10 fields"},
		{Options{Kind: Dependency}, stream("a.conllu", "1\ta\t_\t_\t_\t_\t7\tx\t_\t_\n"), "line 1: the head 7"},
		{Options{Lemma: true}, stream("a.vrt", "<s>\na\tX\n"), "line 2 has 2 of the fields"},
	} {
		if _, err := Count(t.Context(), c.o, c.source); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestCancelAtEachStage(t *testing.T) {
	text := zipfText(3, 5000, latin, " ")
	for _, stage := range []string{"read", "count"} {
		ctx, cancel := context.WithCancel(t.Context())
		_, err := Count(dsm.WithProgress(ctx, func(p dsm.Progress) {
			if p.Stage == stage {
				cancel()
			}
		}), Options{}, stream("", text))
		if cancel(); !errors.Is(err, context.Canceled) {
			t.Errorf("cancelling in the stage %s gave %v", stage, err)
		}
	}
}
