package chart

import (
	"context"
	"errors"
	"fmt"
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"
)

// MaxPoints is the most points that a [Map] may have.
const MaxPoints = 2000

// A Map is labelled points in a plane, drawn at one scale in both directions. No
// label covers another, or a point. [Words.Map] makes a map from vectors, and one
// with coordinates of your own needs only its Points.
type Map struct {
	Style
	Points []Point
	// Links are pairs of indices into Points, to join by faint lines.
	Links [][2]int
}

// A Point is a word on a [Map].
type Point struct {
	Label string  `json:"label"`
	X     float64 `json:"x"`
	Y     float64 `json:"y"`
	Group int     `json:"group"`          // picks one of ten colours
	Bold  bool    `json:"bold,omitempty"` // makes the point stand out
}

func (p Point) color() color.NRGBA { return palette[uint(p.Group)%uint(len(palette))] }

// page gives each label some eight times the room that it covers.
func (m Map) page() (Style, int, int) {
	area := 0.0
	for _, p := range m.Points {
		area += 8 * textSize * min(widestLabel, 0.55*textSize*float64(len(p.Label)+2))
	}
	width := min(max(560, math.Sqrt(area*4/3)), largestSide)
	return m.Style, int(width), int(width * 3 / 4)
}

const widestLabel = 220

func (m Map) draw(ctx context.Context, s *sheet) error {
	if err := m.check(); err != nil {
		return err
	}
	s.heading("")
	labels, err := m.arrange(ctx, s)
	if err != nil {
		return err
	}
	for _, link := range m.Links {
		from, to := labels[link[0]].dot, labels[link[1]].dot
		length := math.Hypot((to.X - from.X).Points(), (to.Y - from.Y).Points())
		s.line(0.9, translucent(m.Points[link[0]].color(), min(0.3, 0.05+14/length)), from, to) // long ones would clutter
	}
	for i, l := range labels {
		s.leader(l, m.Points[i].color())
	}
	s.SetColor(color.White) // lines pass behind the labels
	for _, l := range labels {
		s.Fill(l.box.Path())
	}
	for i, l := range labels {
		s.dot(l.dot, l.radius, m.Points[i].color())
		s.label(l, m.Points[i].color())
	}
	return nil
}

func (m Map) check() error {
	if err := checkCount(len(m.Points)); err != nil {
		return err
	}
	for _, p := range m.Points {
		if !drawable(p.X) || !drawable(p.Y) {
			return fmt.Errorf("chart: %q cannot be drawn at (%v, %v)", p.Label, p.X, p.Y)
		}
	}
	for _, link := range m.Links {
		if min(link[0], link[1]) < 0 || max(link[0], link[1]) >= len(m.Points) {
			return fmt.Errorf("chart: the link %v is not between two of the %d points", link, len(m.Points))
		}
	}
	return nil
}

func checkCount(points int) error {
	switch {
	case points == 0:
		return errors.New("chart: the map has no points")
	case points > MaxPoints:
		return fmt.Errorf("chart: the map would have more than %d points, which is the limit", MaxPoints)
	}
	return nil
}

// arrange places the dots, and then the labels. All that fit beside their dots
// go there before any of the others takes room farther away.
func (m Map) arrange(ctx context.Context, s *sheet) ([]label, error) {
	at, room := m.scale(s.Rectangle), newPlacer(s.Rectangle)
	labels := make([]label, len(m.Points))
	var bold, plain []*label
	for i, p := range m.Points {
		l, size := &labels[i], vg.Length(textSize)
		if l.dot, l.radius = at(p), 2.4; p.Bold {
			l.radius, size, bold = 4, textSize+2, append(bold, l)
		} else {
			plain = append(plain, l)
		}
		l.caption = s.caption(p.Label, s.face(size, p.Bold), min(widestLabel, s.Size().X/2))
		room.takeDot(l.dot, l.radius)
	}
	for _, waiting := range [][]*label{bold, plain} {
		for _, reach := range []vg.Length{0, 12, max(s.Size().X, s.Size().Y)} {
			var left []*label
			for _, l := range waiting {
				if err := ctx.Err(); err != nil {
					return nil, err
				}
				if !room.place(l, reach) {
					left = append(left, l)
				}
				if len(left) > 0 && reach > 12 {
					return nil, fmt.Errorf("chart: there is no room for the label %q; make the map larger, or draw fewer words", l.text)
				}
			}
			waiting = left
		}
	}
	return labels, nil
}

// scale returns the place of a point, such that all are centred in an area with room for labels at its rim.
func (m Map) scale(area vg.Rectangle) func(Point) vg.Point {
	lo, hi := m.Points[0], m.Points[0]
	for _, p := range m.Points {
		lo.X, lo.Y, hi.X, hi.Y = min(lo.X, p.X), min(lo.Y, p.Y), max(hi.X, p.X), max(hi.Y, p.Y)
	}
	size, centre := area.Size(), area.Min.Add(area.Max).Scale(0.5)
	unit := max((hi.X-lo.X)/(size.X.Points()-80), (hi.Y-lo.Y)/(size.Y.Points()-32), 1e-300)
	return func(p Point) vg.Point {
		return centre.Add(vg.Point{X: vg.Length((p.X - (lo.X+hi.X)/2) / unit), Y: vg.Length((p.Y - (lo.Y+hi.Y)/2) / unit)})
	}
}
