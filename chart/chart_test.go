package chart

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"image/png"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/font/gofont/gomono"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/svd"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// textsOf parses the chart's SVG strictly, and returns its text.
func textsOf(t *testing.T, c Chart) (texts []string) {
	t.Helper()
	var b bytes.Buffer
	if err := Write(t.Context(), &b, c, SVG); err != nil {
		t.Fatal(err)
	}
	if s := b.String(); strings.Contains(s, "NaN,") || strings.Contains(s, ",NaN") || strings.Contains(s, "Inf") {
		t.Errorf("%+v has a coordinate that is not finite", c)
	}
	for decoder := xml.NewDecoder(&b); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return texts
		}
		switch token := must(token, err).(type) {
		case xml.StartElement:
			if !slices.Contains([]string{"svg", "g", "path", "text"}, token.Name.Local) {
				t.Errorf("there is an element %q", token.Name.Local)
			}
		case xml.CharData:
			texts = append(texts, string(token))
		}
	}
}

func TestLabelsStayText(t *testing.T) {
	for label, want := range map[string]string{
		"<b>&": "<b>&", `"]]><!--`: `"]]><!--`, "a\x00\n\xffb": `a\x00\n\xffb`, "\uffff\u202e": `\uffff\u202e`,
		"鯨": "鯨", "حوت": "حوت", "%s $x^2$": "%s $x^2$",
	} {
		for _, c := range []Chart{
			Map{Points: []Point{{Label: label}}},
			Spectrum{Style: Style{Title: label}, Values: []float64{1}},
			Spectrum{Name: label, Values: []float64{1}},
			Ratings{Pairs: []Pair{{Human: 1}, {Label: label, Human: 2, Model: 1}, {Human: 3}}},
		} {
			if got := textsOf(t, c); !slices.Contains(got, want) {
				t.Errorf("%T lacks %q: %q", c, want, got)
			}
		}
	}
}

func TestPNGRefusesWhatItCannotShow(t *testing.T) {
	for label, shown := range map[string]bool{"whale": true, "кит": true, "φάλαινα": true, "cafe\u0301\xff": true, "鯨": false, "לווייתן": false} {
		for _, font := range [][]byte{nil, gomono.TTF} {
			var b bytes.Buffer
			err := Write(t.Context(), &b, Map{Style: Style{Width: 300, Height: 200, Font: font}, Points: []Point{{Label: label}}}, PNG)
			if !shown {
				if !errors.Is(err, ErrScript) || b.Len() > 0 {
					t.Errorf("%q: %v", label, err)
				}
			} else if size := must(png.DecodeConfig(must(&b, err))); size.Width != 600 || size.Height != 400 {
				t.Errorf("the size is %d × %d", size.Width, size.Height)
			}
		}
	}
}

func scatter(n int, spread float64) (m Map) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range n {
		label := strings.Repeat([]string{"W", "i", "鯨", "m"}[i%4], 1+random.IntN(12))
		m.Points = append(m.Points, Point{Label: label, X: spread * random.NormFloat64(), Y: spread * random.NormFloat64(), Bold: i%9 == 0})
	}
	return m
}

func TestLabelsDoNotOverlap(t *testing.T) {
	for _, m := range []Map{scatter(1, 1), scatter(60, 1), scatter(60, 0), scatter(500, 1e-9)} {
		_, width, height := m.page()
		s := &sheet{Canvas: draw.New(vgsvg.New(vg.Length(width), vg.Length(height))), lettering: must(newLettering(nil, false))}
		labels := must(m.arrange(t.Context(), s))
		for i, a := range labels {
			if a.box.Size().X < a.face.Width(a.text) || !s.Contains(a.box.Min) || !s.Contains(a.box.Max) {
				t.Fatalf("%q does not fit %v", a.text, a.box)
			}
			for k, b := range labels {
				overlaps := a.box.Min.X < b.box.Max.X && b.box.Min.X < a.box.Max.X && a.box.Min.Y < b.box.Max.Y && b.box.Min.Y < a.box.Max.Y
				if covers := (&draw.Canvas{Rectangle: a.box}).Contains(b.dot); covers || overlaps && k != i {
					t.Fatalf("label %d covers point or label %d", i, k)
				}
			}
		}
	}
}

func TestNoLineIsDrawnOverALabel(t *testing.T) {
	var b strings.Builder
	if err := Write(t.Context(), &b, scatter(60, 0), SVG); err != nil {
		t.Fatal(err)
	}
	if lines, labels, _ := strings.Cut(b.String(), "<text"); !strings.Contains(lines, "stroke") || strings.Contains(labels, "stroke") {
		t.Error("the lines to the points are not all drawn before the first label")
	}
}

// compass returns unit vectors at the given angles, labelled by them.
func compass(degrees ...int) dsm.Vectors {
	var b dsm.Builder
	for _, d := range degrees {
		sin, cos := math.Sincos(float64(d) * math.Pi / 180)
		b.Add(fmt.Sprint(d), "x", cos)
		b.Add(fmt.Sprint(d), "y", sin)
	}
	return must(b.Matrix())
}

func distance(a, b Point) float64 { return math.Hypot(a.X-b.X, a.Y-b.Y) }

func TestLayoutsKeepDistances(t *testing.T) {
	sparse, words := compass(0, 100, 220), []string{"220", "0", "100", "0"}
	for _, v := range []dsm.Vectors{sparse, must(dsm.AsSpace(t.Context(), sparse))} {
		stress, pca := must(Words{Labels: words}.Map(t.Context(), v)), must(Words{Labels: words, Layout: svd.PCA{Rank: 2}}.Map(t.Context(), v))
		for i, degrees := range []float64{140, 100, 120} {
			gap := 1 - math.Cos(degrees*math.Pi/180)
			share := gap / (1 - math.Cos(140*math.Pi/180))
			if got := distance(stress.Points[i], stress.Points[(i+1)%3]); math.Abs(got-share*share) > 1e-3 {
				t.Errorf("%v° are %v apart, want %v", degrees, got, share*share)
			}
			if got := distance(pca.Points[i], pca.Points[(i+1)%3]); math.Abs(got-math.Sqrt(2*gap)) > 1e-3 {
				t.Errorf("after a PCA, %v° are %v apart", degrees, got)
			}
		}
	}
}

func TestLayoutSpreadsVectorsThatAreAllAlike(t *testing.T) {
	p := must(Words{Labels: []string{"0", "1", "8", "9"}}.Map(t.Context(), compass(0, 1, 8, 9))).Points
	if near, far := distance(p[0], p[1]), distance(p[1], p[2]); near > far/2 {
		t.Errorf("1° is %v, and 7° is %v", near, far)
	}
}

func TestNeighboursTakeTheColourOfTheClosestWord(t *testing.T) {
	m := must(Words{Labels: []string{"0", "90"}, Neighbors: 3}.Map(t.Context(), compass(0, 10, 55, 85, 90, 200)))
	var got []string
	for _, p := range m.Points {
		got = append(got, fmt.Sprint(p.Label, " ", p.Group, p.Bold))
	}
	if want := []string{"0 0 true", "90 1 true", "10 0 false", "55 1 false", "85 1 false"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if want := [][2]int{{0, 2}, {1, 4}, {3, 4}}; !slices.Equal(m.Links, want) {
		t.Errorf("the links are %v", m.Links)
	}
}

func TestLinkedWordsShareAColour(t *testing.T) {
	var groups []int
	for _, p := range must(Words{Labels: []string{"0", "90", "25", "10", "100", "230"}}.Map(t.Context(), compass(0, 10, 25, 90, 100, 230))).Points {
		groups = append(groups, p.Group)
	}
	if !slices.Equal(groups, []int{0, 1, 0, 0, 1, 2}) {
		t.Errorf("got %v", groups)
	}
}

func TestDegenerateValuesAreDrawn(t *testing.T) {
	for _, values := range [][]float64{{0}, {0, 0}, {1e100, 1e100}, {1e-320, 0}, {1, 1 + 1e-15, 1}, {1e-200, 3e-200, 0}} {
		var r Ratings
		for _, v := range values {
			r.Pairs = append(r.Pairs, Pair{Human: v, Model: -v})
		}
		textsOf(t, r)
		textsOf(t, Spectrum{Values: values})
	}
	got := textsOf(t, Ratings{Pairs: []Pair{{Human: 1, Missing: true}}, Pearson: 0.25, Spearman: -0.5})
	if !slices.Contains(got, "r = 0.250  ·  ρ = -0.500  ·  0 pairs scored, 1 missing") {
		t.Errorf("got %q", got)
	}
}

func TestBadChartLeavesTheFileAlone(t *testing.T) {
	path, crowded := filepath.Join(t.TempDir(), "chart.SVG"), scatter(400, 1)
	crowded.Width, crowded.Height = 200, 200
	must(0, os.WriteFile(path, []byte("old"), 0o666))
	for want, c := range map[string]Chart{
		"nil": nil, "no points": Map{}, "no pairs": Ratings{}, "no values": Spectrum{},
		"no room":     crowded,
		"the limit":   scatter(MaxPoints+1, 1),
		"each side":   Spectrum{Style: Style{Width: 1e6}},
		"value 2":     Spectrum{Values: []float64{1, -1}},
		"(NaN, 0)":    Map{Points: []Point{{X: math.NaN()}}},
		"score +Inf":  Ratings{Pairs: []Pair{{Model: math.Inf(1)}}},
		"not between": Map{Points: []Point{{}}, Links: [][2]int{{0, 1}}},
	} {
		if err := Save(t.Context(), path, c); err == nil || !strings.Contains(err.Error(), want) || string(must(os.ReadFile(path))) != "old" {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func BenchmarkMap(b *testing.B) {
	for _, n := range []int{50, MaxPoints} {
		random, values, words := rand.New(rand.NewPCG(1, 2)), make([]float32, n*300), Words{}
		for k := range values {
			values[k] = float32(random.NormFloat64())
		}
		for i := range n {
			words.Labels = append(words.Labels, fmt.Sprint(i))
		}
		v := must(dsm.NewSpace(n, 300, values))
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				must(0, Write(b.Context(), io.Discard, must(words.Map(b.Context(), v)), SVG))
			}
		})
	}
}

func ExampleWords_Map() {
	ctx := context.Background()
	var b dsm.Builder
	b.Add("cat", "purrs", 4)
	b.Add("cat", "eats", 3)
	b.Add("dog", "eats", 5)
	b.Add("car", "drives", 6)
	vectors, err := b.Matrix()
	if err != nil {
		panic(err)
	}
	m, err := Words{Labels: []string{"cat"}, Neighbors: 1}.Map(ctx, vectors)
	if err != nil {
		panic(err)
	}
	m.Title = "Around cat"
	if err := Write(ctx, io.Discard, m, SVG); err != nil {
		panic(err)
	}
	fmt.Println(m.Points[0].Label, m.Points[1].Label)
	// Output: cat dog
}
