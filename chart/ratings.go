package chart

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Ratings is a scatter plot of a model's scores against people's ratings, with the
// line of least squares. Pairs that the model lacks are crosses along the bottom.
type Ratings struct {
	Style
	Pairs []Pair
	// Pearson and Spearman are r and ρ, which are printed above the plot.
	Pearson, Spearman float64
	// Measure is the title of the vertical axis. The default is "model".
	Measure string
}

// A Pair is two words, or two texts, that people have rated.
type Pair struct {
	Label        string // optional; shown if the pair is among the farthest from the line
	Human, Model float64
	Missing      bool // the model has no score
}

func (r Ratings) page() (Style, int, int) { return r.Style, 560, 460 }

func (r Ratings) draw(_ context.Context, s *sheet) error {
	if len(r.Pairs) == 0 {
		return errors.New("chart: there are no pairs to draw")
	}
	var scored []Pair
	var human, model, missing []float64
	for i, p := range r.Pairs {
		switch {
		case !drawable(p.Human) || !p.Missing && !drawable(p.Model):
			return fmt.Errorf("chart: pair %d cannot be drawn at the rating %v and the score %v", i, p.Human, p.Model)
		case p.Missing:
			missing = append(missing, p.Human)
		default:
			scored, human, model = append(scored, p), append(human, p.Human), append(model, p.Model)
		}
	}
	s.heading(fmt.Sprintf("r = %.3f  ·  ρ = %.3f  ·  %d pairs scored, %d missing", r.Pearson, r.Spearman, len(scored), len(missing)))
	x, y := axisOf("human rating", slices.Concat(human, missing)), axisOf(cmp.Or(r.Measure, "model"), model)
	if len(missing) > 0 {
		y.min -= 0.07 * (y.max - y.min)
	}
	area, at := s.axes(x, y)
	room := newPlacer(area)
	const radius = 2.4
	for _, p := range scored {
		s.dot(at(p.Human, p.Model), radius, translucent(blue, min(0.7, 0.15+7/math.Sqrt(float64(len(scored))))))
		room.takeDot(at(p.Human, p.Model), radius)
	}
	for _, rating := range missing {
		cross := vg.Point{X: at(rating, 0).X, Y: area.Min.Y + 9}
		s.DrawGlyph(draw.GlyphStyle{Color: red, Radius: 3.5, Shape: draw.CrossGlyph{}}, cross)
		room.takeDot(cross, 3.5)
	}
	if len(missing) > 0 {
		s.note(room, "missing", vg.Point{X: at(slices.Max(missing), 0).X, Y: area.Min.Y + 9})
	}
	if len(scored) < 3 || slices.Min(human) == slices.Max(human) {
		return nil
	}
	intercept, slope := stat.LinearRegression(human, model, nil, false)
	fit := func(rating float64) float64 { return intercept + slope*rating }
	lo, hi := slices.Min(human), slices.Max(human)
	within := draw.Canvas{Canvas: s.Canvas.Canvas, Rectangle: area}
	s.StrokeLines(draw.LineStyle{Color: ink, Width: 1.3}, within.ClipLinesY([]vg.Point{at(lo, fit(lo)), at(hi, fit(hi))})...)

	const mostNamed = 8
	miss := func(p Pair) float64 { return math.Abs(p.Model - fit(p.Human)) }
	slices.SortStableFunc(scored, func(a, b Pair) int { return cmp.Compare(miss(b), miss(a)) })
	for _, p := range scored[:min(len(scored), mostNamed)] {
		s.note(room, p.Label, at(p.Human, p.Model))
	}
	return nil
}

// note labels a dot in small print, if there is room beside it and the font has the script.
// Farther away the label would seem to be another dot's.
func (s *sheet) note(room *placer, text string, dot vg.Point) {
	trial := *s.lettering
	l := label{caption: trial.caption(text, s.face(noteSize, false), 160), dot: dot, radius: 3}
	if text != "" && trial.missing == nil && room.place(&l, 2) {
		s.label(l, muted)
	}
}

// axisOf returns an axis that shows all the values.
func axisOf(title string, values []float64) axis {
	a := axis{title: title, max: 1}
	if len(values) > 0 {
		a.min, a.max = around(floats.Min(values), floats.Max(values))
	}
	a.ticks = roundTicks(a.min, a.max, 0)
	return a
}
