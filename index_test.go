package semspace

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/semspace/semspace/dsm/corpus"
	"github.com/semspace/semspace/internal/testenv"
)

func sure[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func numbered(texts ...string) []Document {
	documents := make([]Document, len(texts))
	for i, text := range texts {
		documents[i] = Document{ID: strconv.Itoa(i), Text: text}
	}
	return documents
}

// zipfTexts returns texts of 12 words, out of a vocabulary of the given size.
func zipfTexts(n int, vocabulary, seed uint64) []string {
	words, texts := rand.NewZipf(rand.New(rand.NewPCG(seed, 0)), 1.1, 3, vocabulary-1), make([]string, n)
	for i := range texts {
		for range 12 {
			texts[i] += fmt.Sprintf("w%d ", words.Uint64())
		}
	}
	return texts
}

func idsOf(matches []Match) (ids []string) {
	for _, m := range matches {
		ids = append(ids, m.ID)
	}
	return ids
}

func sameMatches(a, b []Match) bool {
	return slices.EqualFunc(a, b, func(a, b Match) bool { return a.ID == b.ID && math.Abs(a.Score-b.Score) < 1e-5 })
}

func TestIndexAgreesWithADenseComputation(t *testing.T) {
	const n, vocabulary, rank = 60, 150, 60
	texts := zipfTexts(n, vocabulary, 1)
	a := mat.NewDense(n, vocabulary, nil)
	for i, text := range texts {
		for word := range strings.FieldsSeq(text) {
			j := sure(strconv.Atoi(word[1:]))
			a.Set(i, j, a.At(i, j)+1)
		}
	}
	frequencies := make([]float64, vocabulary)
	for j := range vocabulary {
		counts := mat.Col(nil, j, a)
		frequencies[j] = floats.Sum(counts)
		shares := floats.ScaleTo(make([]float64, n), 1/max(1, frequencies[j]), counts)
		for i, count := range counts {
			a.Set(i, j, math.Log1p(count)*(1-stat.Entropy(shares)/math.Log(n+1)))
		}
	}
	// At full rank the latent part keeps every angle between the fitted documents.
	for _, o := range []IndexOptions{{}, {Rank: rank}} {
		x := sure(NewIndex(t.Context(), o, numbered(texts...)...))
		for i := range n {
			got := map[string]float64{}
			for _, m := range sure(x.Related(t.Context(), strconv.Itoa(i), n)) {
				got[m.ID] = m.Score
			}
			for k := range n {
				u, v := a.RawRowView(i), mat.Row(nil, k, a)
				for j := range v {
					if exact := o.Rank == 0 || frequencies[j] < 2; exact && u[j] == 0 {
						v[j] /= 2
					}
				}
				want := floats.Dot(u, v) / floats.Norm(u, 2) / floats.Norm(v, 2)
				if score, found := got[strconv.Itoa(k)]; k == i && found || k != i && (math.Abs(score-want) > 1e-5 || found != (want > 0)) {
					t.Fatalf("rank %d: documents %d and %d score %v, want %v", o.Rank, i, k, score, want)
				}
			}
		}
	}
}

func TestIndexFindsDocumentsThatShareNoWord(t *testing.T) {
	var texts []string
	for range 40 {
		texts = append(texts, "car engine", "automobile engine", "rose garden")
	}
	x := sure(NewIndex(t.Context(), IndexOptions{Rank: 2}, numbered(texts...)...))
	if got := idsOf(sure(x.Search(t.Context(), "car", 200))); len(got) != 80 || !slices.Contains(got, "1") || slices.Contains(got, "2") {
		t.Errorf("got %v, want the 80 documents about engines", got)
	}
}

func TestRareWordsDoNotHideADocument(t *testing.T) {
	texts := append(zipfTexts(200, 50, 1), "roof leaks Zanzibar Mombasa", "roof")
	for i := range 5 {
		texts[i], texts[5+i] = texts[i]+"roof", texts[5+i]+"leaks"
	}
	x := sure(NewIndex(t.Context(), IndexOptions{Rank: 52}, numbered(texts...)...))
	if got := idsOf(sure(x.Search(t.Context(), "roof leaks", 1))); got[0] != "200" {
		t.Errorf("got %v, want the document that has both words", got)
	}
}

// The Lee documents are added to an index of the background corpus. On the same
// words, without stemming or a stop list, gensim's LSI reaches r = 0.534 at its best rank.
func TestIndexAgreesWithPeople(t *testing.T) {
	lines := func(name string) []string {
		file := sure(os.ReadFile(testenv.Shared(t, "data/documents/"+name)))
		return strings.Split(strings.TrimSpace(strings.ToValidUTF8(string(file), " ")), "\n")
	}
	x := sure(NewIndex(t.Context(), IndexOptions{}, numbered(lines("lee_background.cor")...)...))
	if err := x.Add(t.Context(), numbered(lines("lee.cor")...)...); err != nil {
		t.Fatal(err)
	}
	var human, model []float64
	for i, ratings := range lines("similarities0-1.txt") {
		scores := make([]float64, x.Len())
		for _, m := range sure(x.Related(t.Context(), strconv.Itoa(i), x.Len())) {
			scores[sure(strconv.Atoi(m.ID))] = m.Score
		}
		for k, rating := range strings.Fields(ratings)[i+1:] {
			human, model = append(human, sure(strconv.ParseFloat(rating, 64))), append(model, scores[i+1+k])
		}
	}
	r := stat.Correlation(human, model, nil)
	if t.Logf("r = %.3f", r); r < 0.534 {
		t.Fail()
	}
}

func TestChangedIndexEqualsOneThatGotItsDocumentsAtOnce(t *testing.T) {
	ctx, first, random := t.Context(), numbered(zipfTexts(120, 400, 1)...), rand.New(rand.NewPCG(2, 2))
	x, present := sure(NewIndex(ctx, IndexOptions{Rank: 20}, first...)), slices.Clone(first)
	fresh := sure(NewIndex(ctx, IndexOptions{Rank: 20}, first...))
	for _, d := range first {
		fresh.Remove(d.ID)
	}
	for _, text := range zipfTexts(1500, 900, 3) {
		d, before := Document{ID: strconv.Itoa(random.IntN(400)), Text: text}, len(present)
		present = slices.DeleteFunc(present, func(old Document) bool { return old.ID == d.ID })
		if random.IntN(3) > 0 {
			present = append(present, sure(d, x.Add(ctx, d)))
		} else if removed := x.Remove(d.ID); removed != before-len(present) {
			t.Fatalf("removed %d of the ID %s", removed, d.ID)
		}
	}
	path := filepath.Join(t.TempDir(), "index.npz")
	if err := errors.Join(fresh.Add(ctx, present...), x.Save(ctx, path)); err != nil {
		t.Fatal(err)
	}
	loaded := sure(LoadIndex(ctx, path))
	if x.Len() != len(present) || loaded.Len() != len(present) || len(x.view.segments) > 10 {
		t.Errorf("%d and %d documents of %d, in %d segments", x.Len(), loaded.Len(), len(present), len(x.view.segments))
	}
	for _, d := range present[:50] {
		byText, byID := sure(fresh.Search(ctx, d.Text, len(present)))[:5], sure(fresh.Related(ctx, d.ID, len(present)))[:5]
		for _, index := range []*Index{x, loaded} {
			if got := sure(index.Search(ctx, d.Text, 5)); !sameMatches(got, byText) || got[0].ID != d.ID {
				t.Fatalf("the text of %s finds %v, want %v", d.ID, got, byText)
			}
			if got := sure(index.Related(ctx, d.ID, 5)); !sameMatches(got, byID) {
				t.Fatalf("%s is related to %v, want %v", d.ID, got, byID)
			}
		}
	}
}

func TestIndexOfSeveralSegments(t *testing.T) {
	ctx, documents, path := t.Context(), numbered(zipfTexts(2*segmentRows+100, 20_000, 1)...), filepath.Join(t.TempDir(), "index.npz")
	x := sure(NewIndex(ctx, IndexOptions{Rank: 16}, documents...))
	loaded := sure(LoadIndex(ctx, sure(path, x.Save(ctx, path))))
	for _, d := range []Document{documents[0], documents[segmentRows], documents[2*segmentRows]} {
		want := sure(x.Search(ctx, d.Text, len(documents)))[:10]
		if got := sure(loaded.Search(ctx, d.Text, 10)); !sameMatches(got, want) || got[0].ID != d.ID {
			t.Errorf("the text of %s finds %v, want %v", d.ID, got, want)
		}
	}
}

func TestSearchesSeeWholeChanges(t *testing.T) {
	ctx, path := t.Context(), filepath.Join(t.TempDir(), "index.npz")
	x := sure(NewIndex(ctx, IndexOptions{Rank: 8}, numbered(zipfTexts(100, 200, 1)...)...))
	swap := func(i int) { // one of the two has the word
		pair := []Document{{ID: "a", Text: "w1 w2"}, {ID: "b", Text: "w1 w2"}}
		pair[i%2].Text += " baton"
		sure(0, x.Add(ctx, pair...))
	}
	swap(0)
	var wg sync.WaitGroup
	for _, step := range []func(i int){
		swap,
		func(i int) { x.Remove(strconv.Itoa(i)) },
		func(i int) { sure(0, x.Add(ctx, Document{ID: strconv.Itoa(i % 50), Text: "w3 w4"})) },
		func(int) { sure(x.Related(ctx, "a", 3)) },
		func(i int) {
			if got, err := x.Search(ctx, "baton", 5); len(got) != 1 {
				t.Errorf("got %v, %v", got, err)
			}
			if i%100 == 0 {
				sure(LoadIndex(ctx, sure(path, x.Save(ctx, path))))
			}
		},
	} {
		wg.Go(func() {
			for i := range 300 {
				step(i)
			}
		})
	}
	wg.Wait()
}

func TestIndexOfAwkwardDocuments(t *testing.T) {
	ctx, path := t.Context(), filepath.Join(t.TempDir(), "index.npz")
	for _, rank := range []int{0, 5} {
		documents := []Document{{ID: "", Text: "…"}, {ID: "empty"}, {ID: "\xff\n", Text: "one line\n\nand another line"}, {ID: "the", Text: "The"}}
		x := sure(NewIndex(ctx, IndexOptions{Rank: rank, StopWords: []string{"the"}}, documents...))
		x = sure(LoadIndex(ctx, sure(path, x.Save(ctx, path))))
		if got := idsOf(sure(x.Search(ctx, "Another\nline", math.MaxInt))); !slices.Equal(got, []string{"\xff\n"}) || x.Len() != 4 {
			t.Errorf("got %q", got)
		}
		for _, text := range []string{"", "?!", "the", "zebra"} {
			if _, err := x.Search(ctx, text, 1); !errors.Is(err, ErrNoKnownWords) {
				t.Errorf("%q: %v", text, err)
			}
		}
		if got := sure(x.Related(ctx, "empty", 1)); len(got) != 0 {
			t.Errorf("an empty document is related to %v", got)
		}
		x.Remove("", "empty", "\xff\n", "the")
		x = sure(LoadIndex(ctx, sure(path, x.Save(ctx, path))))
		if _, err := x.Related(ctx, "empty", 1); !errors.Is(err, ErrUnknownID) || x.Len() != 0 {
			t.Errorf("%v, with %d documents", err, x.Len())
		}
	}
}

func TestIndexRefusesBadCalls(t *testing.T) {
	ctx, path := t.Context(), filepath.Join(t.TempDir(), "model.npz")
	x := sure(NewIndex(ctx, IndexOptions{}, numbered("cat", "dog")...))
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	failure := func(_ any, err error) error { return err }
	sure(0, sure(Build(ctx, Options{}, corpus.Strings("a b c", "b c d"))).Save(ctx, path))
	for want, err := range map[string]error{
		"at least one document": failure(NewIndex(ctx, IndexOptions{})),
		"nothing to count":      failure(NewIndex(ctx, IndexOptions{}, Document{})),
		"cannot be -1":          failure(NewIndex(ctx, IndexOptions{Rank: -1}, numbered("cat")...)),
		`have the ID "x"`:       x.Add(ctx, Document{ID: "x"}, Document{ID: "x"}),
		"canceled":              x.Add(cancelled, Document{ID: "x", Text: "cow"}),
		"at least 1":            failure(x.Search(ctx, "cat", 0)),
		"not a document index":  failure(LoadIndex(ctx, path)),
	} {
		if err == nil || !strings.Contains(err.Error(), want) || x.Len() != 2 {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func BenchmarkIndex(b *testing.B) {
	for _, n := range []int{10, 10_000, 1_000_000} {
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			ctx, texts := b.Context(), zipfTexts(n, 200_000, 1)
			x := sure(NewIndex(ctx, IndexOptions{}, numbered(texts...)...))
			b.Run("search", func(b *testing.B) {
				for i := 0; b.Loop(); i++ {
					sure(x.Search(ctx, texts[i%n], 10))
				}
			})
			b.Run("add", func(b *testing.B) {
				for i := 0; b.Loop(); i++ {
					sure(0, x.Add(ctx, Document{ID: "new" + strconv.Itoa(i), Text: texts[i%n]}))
				}
			})
		})
	}
}

func ExampleIndex() {
	ctx := context.Background()
	index, err := NewIndex(ctx, IndexOptions{},
		Document{ID: "roof", Text: "The roof leaks when it rains."},
		Document{ID: "tap", Text: "The kitchen tap leaks."},
		Document{ID: "cat", Text: "A cat sleeps all day."})
	if err != nil {
		panic(err)
	}
	if err := index.Add(ctx, Document{ID: "gutter", Text: "Clear the gutter before it rains."}); err != nil {
		panic(err)
	}
	matches, err := index.Search(ctx, "gutter rains", 10)
	if err != nil {
		panic(err)
	}
	for _, m := range matches {
		fmt.Println(m.ID)
	}
	// Output:
	// gutter
	// roof
}
