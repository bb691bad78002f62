package chart

import (
	"image/color"
	"math"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	margin    = 18
	titleSize = 15
	textSize  = 11
	noteSize  = 9.5
)

var (
	ink   = rgb(0x1f2933)
	muted = rgb(0x616e7c)
	faint = rgb(0xe6e9ed)
	blue  = rgb(0x1d64b0)
	red   = rgb(0xc8481a)
	// palette is dark enough for text on white.
	palette = [...]color.NRGBA{
		blue, red, rgb(0x12805c), rgb(0x8347ad), rgb(0xa06c00),
		rgb(0xbf3478), rgb(0x0b7f94), rgb(0x5f7a14), rgb(0x7a4f35), rgb(0x48556a),
	}
)

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 0xff}
}

func translucent(c color.NRGBA, opacity float64) color.NRGBA {
	c.A = uint8(255 * opacity)
	return c
}

// A sheet is the part of a picture that is still blank.
type sheet struct {
	draw.Canvas
	*lettering
	title string
}

// heading writes the title and a line below it, if they are not empty.
func (s *sheet) heading(subtitle string) {
	line := func(text string, face font.Face, c color.Color) {
		if text != "" {
			s.Max.Y -= face.Font.Size
			s.write(s.caption(text, face, s.Size().X), vg.Point{X: s.Min.X, Y: s.Max.Y}, c)
			s.Max.Y -= face.Font.Size / 2
		}
	}
	line(s.title, s.face(titleSize, true), ink)
	line(subtitle, s.face(textSize, false), muted)
	s.Max.Y -= textSize / 2.0
}

// write draws a caption from the left end of its baseline.
func (s *sheet) write(c caption, at vg.Point, ink color.Color) {
	s.SetColor(ink)
	s.FillString(c.face, at, c.text)
}

func (s *sheet) dot(at vg.Point, radius vg.Length, c color.Color) {
	s.DrawGlyphNoClip(draw.GlyphStyle{Color: c, Radius: radius, Shape: draw.CircleGlyph{}}, at)
}

func (s *sheet) line(width vg.Length, c color.Color, through ...vg.Point) {
	s.StrokeLines(draw.LineStyle{Color: c, Width: width}, through)
}

// An axis is a title and the values that must be in view.
type axis struct {
	title    string
	min, max float64
	ticks    plot.Ticker
}

// axes draws a grid with its axes, and returns the area within and the place of a pair of values there.
func (s *sheet) axes(x, y axis) (vg.Rectangle, func(x, y float64) vg.Point) {
	p := plot.New()
	p.BackgroundColor = nil
	s.styleAxis(&p.X, x)
	s.styleAxis(&p.Y, y)
	rule := draw.LineStyle{Color: faint, Width: 0.6}
	p.Add(&plotter.Grid{Vertical: rule, Horizontal: rule})
	p.Draw(s.Canvas)
	area := p.DataCanvas(s.Canvas)
	toX, toY := p.Transforms(&area)
	return area.Rectangle, func(x, y float64) vg.Point { return vg.Point{X: toX(x), Y: toY(y)} }
}

func (s *sheet) styleAxis(a *plot.Axis, values axis) {
	handler := text.Plain{Fonts: font.NewCache(font.Collection{s.regular})}
	title := s.caption(values.title, s.face(textSize, false), min(s.Size().X, s.Size().Y))
	a.Min, a.Max, a.Padding = values.min, values.max, 0
	a.Label.Text, a.Label.Padding = title.text, 6
	a.Label.TextStyle.Handler, a.Label.TextStyle.Font, a.Label.TextStyle.Color = handler, title.face.Font, ink
	a.Tick.Label.Handler, a.Tick.Label.Font, a.Tick.Label.Color = handler, s.face(noteSize, false).Font, muted
	a.Color, a.Width = muted, 0.6
	a.Tick.Marker, a.Tick.Color, a.Tick.Width, a.Tick.Length = values.ticks, muted, 0.6, 3
}

// roundTicks marks up to eight multiples of 1, 2 or 5 times a power of ten, at least leastStep apart.
func roundTicks(lo, hi, leastStep float64) (ticks plot.ConstantTicks) {
	rough := max((hi-lo)/8, leastStep)
	unit := math.Pow10(int(math.Floor(math.Log10(rough))))
	step := 10 * unit
	for _, factor := range []float64{5, 2, 1} {
		if factor*unit >= rough {
			step = factor * unit
		}
	}
	for i := math.Ceil(lo / step); i*step <= hi; i++ {
		value := i*step + 0 // never −0
		ticks = append(ticks, plot.Tick{Value: value, Label: strconv.FormatFloat(value, 'g', 10, 64)})
	}
	return ticks
}

// around returns a range that holds lo and hi with a little room, even if they are equal.
func around(lo, hi float64) (from, to float64) {
	room := max(0.04*(hi-lo), 1e-7*max(-lo, hi))
	if room < 1e-300 || lo == hi {
		room = max(1, room)
	}
	return lo - room, hi + room
}

// drawable reports whether v is a number whose squares and differences are finite.
func drawable(v float64) bool { return math.Abs(v) <= 1e100 }
