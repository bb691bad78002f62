package randproj

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/corpus"
)

func learned(t *testing.T, o Indexing, text [][]string) *Indexer {
	t.Helper()
	ix := must(NewIndexer(o))
	check(t, ix.Add(t.Context(), text...))
	return ix
}

func asLines(text [][]string) string {
	var b strings.Builder
	for _, unit := range text {
		b.WriteString(strings.Join(unit, " ") + "\n")
	}
	return b.String()
}

func windowCounts(t *testing.T, o Indexing, text [][]string) *dsm.Matrix {
	options := corpus.Options{Window: o.Window, Decay: o.Decay, Side: o.Side, Mark: o.Order, StopWords: o.StopWords}
	return must(corpus.Count(t.Context(), options, corpus.Strings(asLines(text)))).Matrix
}

func wantSameBits(t *testing.T, got, want dsm.Model) {
	t.Helper()
	a, b := got.Vectors().(*dsm.Space), want.Vectors().(*dsm.Space)
	if !a.RowLabels().Equal(b.RowLabels()) || !slices.Equal(a.Raw(), b.Raw()) {
		t.Error("the vectors differ")
	}
}

func TestIndexingEqualsProjectingTheCounts(t *testing.T) {
	text := zipfText(1, 1500, 800)
	for _, kind := range kinds {
		for _, o := range []Indexing{
			{},
			{Window: 2, Decay: corpus.Harmonic, Side: corpus.Left},
			{Window: 30, Decay: corpus.Linear, Side: corpus.Right, StopWords: []string{"W0", "w3."}},
		} {
			o.Projection = Projection{Kind: kind, Dims: 150, Seed: 9}
			ix, counts := learned(t, o, text), windowCounts(t, o, text)
			want := must(o.Projection.Fit(t.Context(), counts)).Vectors()
			wantRows(t, ix.Vectors(), want, counts.RowLabels())
			wantRows(t, must(ix.Project(t.Context(), counts)), want, nil)
		}
	}
}

func TestReadEqualsAddingTheWords(t *testing.T) {
	text := zipfText(6, 2000, 500)
	o := Indexing{Projection: Projection{Dims: 30}, StopWords: []string{"w1"}}
	ix := must(NewIndexer(o))
	file := "\ufeff" + strings.NewReplacer("\n", ".\r\n\r\n", " ", ", ").Replace(strings.ToUpper(asLines(text[:1500])))
	must(ix.Read(t.Context(), corpus.Reader("a.txt", strings.NewReader(file)), corpus.Strings(asLines(text[1500:]))))
	wantSameBits(t, ix, learned(t, o, text))
	_, err := ix.Read(t.Context(), corpus.Files(filepath.Join(t.TempDir(), "absent.txt")))
	wantError(t, err, "absent.txt")
}

func TestWordOrderRotatesIndexVectors(t *testing.T) {
	text := zipfText(2, 400, 200)
	for _, kind := range []Kind{Ternary, Gaussian} {
		for _, order := range []corpus.Mark{corpus.Direction, corpus.Position} {
			o := Indexing{Projection: Projection{Kind: kind, Dims: 41}, Window: 3, Order: order}
			ix, counts := learned(t, o, text), windowCounts(t, o, text)
			wantRows(t, ix.Vectors(), timesVectors(counts, func(label string) []float32 {
				word, mark, _ := strings.Cut(label, "/")
				offset := must(strconv.Atoi(strings.NewReplacer("L", "-1", "R", "1").Replace(mark)))
				turned := make([]float32, 41)
				for d, v := range ix.index.vector(word) {
					turned[(d+offset+41)%41] = v
				}
				if !slices.Equal(ix.IndexVector(word, offset), turned) {
					t.Errorf("IndexVector differs for %s", label)
				}
				return turned
			}), counts.RowLabels())
			if _, err := ix.Project(t.Context(), counts); !errors.Is(err, errors.ErrUnsupported) {
				t.Errorf("projecting gives %v", err)
			}
		}
	}
}

func TestReflectionUsesTheFirstPass(t *testing.T) {
	o, text := Indexing{Projection: Projection{Dims: 60}}, zipfText(3, 500, 300)
	first := learned(t, o, text[:400])
	second := must(first.Reflect(t.Context()))
	check(t, second.Add(t.Context(), text[:200]...))
	second = reload(t, second).(*Indexer)
	check(t, second.Add(t.Context(), text[200:]...))
	counts := windowCounts(t, o, text)
	wantRows(t, second.Vectors(), timesVectors(counts, func(word string) []float32 {
		v, _ := first.Vector(word)
		if v == nil {
			return first.IndexVector(word, 0)
		}
		var squares float64
		for _, x := range v {
			squares += float64(x) * float64(x)
		}
		for d := range v {
			v[d] /= float32(math.Sqrt(squares))
		}
		return v
	}), counts.RowLabels())
	wantError(t, first.Merge(t.Context(), second), "first pass")
}

func TestCallsWorkersAndSavingChangeNoBit(t *testing.T) {
	o := Indexing{Projection: Projection{Dims: 90}, Window: 400, Decay: corpus.Harmonic, Order: corpus.Direction}
	text := zipfText(4, 1500, 500)
	text = append(text, slices.Concat(text[:600]...)) // longer than a batch
	want := learned(t, o, text)
	for _, workers := range []int{1, 8} {
		ctx, path := dsm.WithWorkers(t.Context(), workers), filepath.Join(t.TempDir(), "ri.npz")
		ix := reload(t, must(NewIndexer(o))).(*Indexer)
		for i, unit := range text {
			if check(t, ix.Add(ctx, unit)); i%500 == 0 {
				check(t, dsm.SaveModel(ctx, path, ix))
				ix = must(LoadIndexer(ctx, path))
			}
		}
		if wantSameBits(t, ix, want); ix.Tokens() != int64(len(slices.Concat(text...))) {
			t.Errorf("it has seen %d tokens", ix.Tokens())
		}
	}
}

func TestLongStreamsKeepGrowing(t *testing.T) {
	const n = 17_000 // times 1,000 neighbours passes 2²⁴
	ix := learned(t, Indexing{Projection: Projection{Dims: 1}, Window: 500}, [][]string{slices.Repeat([]string{"a"}, n+1000)})
	check(t, ix.Add(t.Context(), slices.Repeat([][]string{{"a", "a"}}, 1000)...))
	v, _ := ix.Vector("a")
	if want := float64((n+1000)*1000 - 500*501 + 2000); math.Abs(float64(v[0])) != want {
		t.Errorf("got %v, want ±%v", v[0], want)
	}
}

func TestMergeEqualsReadingBoth(t *testing.T) {
	o, text := Indexing{Projection: Projection{Dims: 70}, Order: corpus.Position}, zipfText(5, 1200, 900)
	a, b := learned(t, o, text[:300]), learned(t, o, text[300:1000])
	before := slices.Clone(b.Vectors().(*dsm.Space).Raw())
	check(t, a.Merge(t.Context(), b))
	check(t, a.Add(t.Context(), text[1000:]...))
	whole := learned(t, o, text)
	wantRows(t, a.Vectors(), whole.Vectors(), whole.Vectors().RowLabels())
	if a.Tokens() != whole.Tokens() || !slices.Equal(before, b.Vectors().(*dsm.Space).Raw()) {
		t.Error("the tokens are miscounted, or the other indexer has changed")
	}
	for mention, other := range map[string]Indexing{
		"seeds": {Projection: Projection{Seed: 1}}, "windows": {Window: 2}, "decays": {Decay: corpus.Linear}, "sides": {Side: corpus.Left},
		"orders": {Order: corpus.Direction}, "stop words": {StopWords: []string{"a"}}, "tokenizers": {Tokenizer: corpus.Tokenizer{KeepCase: true}},
	} {
		wantError(t, must(NewIndexer(Indexing{})).Merge(t.Context(), must(NewIndexer(other))), mention)
	}
}

// Every "x" stands beside one "y", so at any moment its vector is its count times the index vector of y.
func TestQueriesWhileLearningSeeWholeWindows(t *testing.T) {
	ctx, ix := t.Context(), must(NewIndexer(Indexing{Projection: Projection{Dims: 16}}))
	y := ix.IndexVector("y", 1)
	var wg sync.WaitGroup
	for writer := range 2 {
		wg.Go(func() {
			for i := range 400 {
				if err := ix.Add(ctx, []string{"x", "y"}, []string{"y", fmt.Sprint(writer, "-", i)}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	for count := int64(0); count < 800; {
		var v []float32
		v, count = ix.Vector("x")
		for d := range v {
			if v[d] != float32(count)*y[d] {
				t.Fatalf("after %d occurrences element %d is %v", count, d, v[d])
			}
		}
		must(ix.Snapshot(ctx, 2))
		must(ix.Record())
	}
	wg.Wait()
	if got := must(ix.Snapshot(ctx, 2)).RowLabels().Labels(); !slices.Equal(got, []string{"x", "y"}) {
		t.Errorf("the frequent words are %q", got)
	}
}

func TestCancelledCallLearnsNothingMore(t *testing.T) {
	text := [][]string{{"red", "", "fox"}, {}, {"alone"}}
	ix := learned(t, Indexing{}, text)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := errors.Join(ix.Add(ctx, []string{"red", "hen"}), ix.Merge(ctx, ix)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	wantSameBits(t, ix, learned(t, Indexing{}, text))
	if v, _ := ix.Vector("hen"); v != nil || ix.Tokens() != 3 || floats.Norm(mat.Row(nil, 2, ix.Vectors()), 2) != 0 {
		t.Errorf("hen is %v after %d tokens", v, ix.Tokens())
	}
}

func TestBadIndexingIsRefused(t *testing.T) {
	_, err := must(NewIndexer(Indexing{StopWords: []string{"caf\xc3"}})).Record()
	wantError(t, err, "UTF-8")
	for mention, o := range map[string]Indexing{
		"window": {Window: -1}, "decay": {Decay: "steep"}, "MinDims": {Projection: Projection{Distortion: 0.2}},
		"more than 10 dimensions": {Projection: Projection{Dims: 10}, Order: corpus.Position},
	} {
		_, err := NewIndexer(o)
		wantError(t, err, mention)
	}
}
