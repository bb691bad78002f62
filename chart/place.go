package chart

import (
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"
)

// A placer finds room for labels. It keeps a grid of the square points that are taken.
type placer struct {
	area          vg.Rectangle
	width, height int
	taken         []bool
}

func newPlacer(area vg.Rectangle) *placer {
	width, height := int(area.Size().X), int(area.Size().Y)
	return &placer{area, width, height, make([]bool, width*height)}
}

// cells returns the cells that a box touches, which may lie outside the grid.
func (p *placer) cells(box vg.Rectangle) (left, bottom, right, top int) {
	lo, hi := box.Min.Sub(p.area.Min), box.Max.Sub(p.area.Min)
	return int(math.Floor(lo.X.Points())), int(math.Floor(lo.Y.Points())), int(math.Ceil(hi.X.Points())), int(math.Ceil(hi.Y.Points()))
}

func (p *placer) isFree(box vg.Rectangle) bool {
	left, bottom, right, top := p.cells(box)
	if left < 0 || bottom < 0 || right > p.width || top > p.height {
		return false
	}
	for y := bottom; y < top; y++ {
		for _, taken := range p.taken[y*p.width:][left:right] {
			if taken {
				return false
			}
		}
	}
	return true
}

func (p *placer) take(box vg.Rectangle) {
	left, bottom, right, top := p.cells(box)
	for y := max(bottom, 0); y < min(top, p.height); y++ {
		for x := max(left, 0); x < min(right, p.width); x++ {
			p.taken[y*p.width+x] = true
		}
	}
}

func (p *placer) takeDot(at vg.Point, radius vg.Length) {
	corner := vg.Point{X: radius, Y: radius}
	p.take(vg.Rectangle{Min: at.Sub(corner), Max: at.Add(corner)})
}

// A label is a caption that belongs to a dot.
type label struct {
	caption
	dot    vg.Point
	radius vg.Length
	box    vg.Rectangle // once it is placed
}

// place takes the free box that is closest to the dot, if there is one within reach.
func (p *placer) place(l *label, reach vg.Length) bool {
	half := vg.Point{X: l.width/2 + 1.5, Y: 0.6 * l.face.Font.Size}
	for gap := l.radius + 2; gap <= l.radius+2+reach; gap += max(2, gap/12) {
		directions := 4 * (2 + int(gap/6))
		for i := range directions {
			// Right, left, above and below come first, and then what lies between.
			turn := [4]float64{0, 0.5, 0.25, 0.75}[i%4] + float64(i/4)/float64(directions)
			sin, cos := math.Sincos(2 * math.Pi * turn)
			edge := max(math.Abs(sin), math.Abs(cos))
			centre := l.dot.Add(vg.Point{X: (gap + half.X) * vg.Length(cos/edge), Y: (gap + half.Y) * vg.Length(sin/edge)})
			if l.box = (vg.Rectangle{Min: centre.Sub(half), Max: centre.Add(half)}); p.isFree(l.box) {
				p.take(l.box)
				return true
			}
		}
	}
	return false
}

// leader draws a line from a placed label to its dot, if the two are apart.
func (s *sheet) leader(l label, c color.NRGBA) {
	closest := vg.Point{X: min(max(l.dot.X, l.box.Min.X), l.box.Max.X), Y: min(max(l.dot.Y, l.box.Min.Y), l.box.Max.Y)}
	if way := closest.Sub(l.dot); max(way.X, -way.X, way.Y, -way.Y) > l.radius+5 {
		s.line(0.5, translucent(c, 0.6), l.dot, closest)
	}
}

// label writes a placed label.
func (s *sheet) label(l label, c color.NRGBA) {
	s.write(l.caption, l.box.Min.Add(vg.Point{X: 1.5, Y: 0.3 * l.face.Font.Size}), c)
}
