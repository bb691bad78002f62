package chart

import (
	"context"
	"errors"
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"

	"github.com/semspace/semspace/topics"
)

// Topics is a panel of bars for each of up to 200 topics, which shows the weights of
// its terms. Each panel has its own scale. Terms of the opposite pole follow in grey.
type Topics struct {
	Style
	Topics []topics.Topic
}

const (
	mostTopics = 200

	panelWidth, panelGap = 176, 16
	panelHead, barPitch  = 26, 14
	pageHead             = 50
)

// grid returns the number of panels across and down, and of bars in the longest.
func (c Topics) grid() (across, down, bars int) {
	for _, topic := range c.Topics {
		bars = max(bars, len(topic.Terms)+len(topic.Opposite.Terms))
	}
	// The page is to be about half as wide again as it is high.
	n, shape := max(1, len(c.Topics)), float64(panelHead+bars*barPitch+panelGap)/(panelWidth+panelGap)
	across = min(n, int(math.Ceil(math.Sqrt(1.5*shape*float64(n)))), (largestSide-2*margin)/(panelWidth+panelGap))
	if c.Width > 0 {
		across = max(1, min(n, (c.Width-2*margin+panelGap)/(panelWidth+panelGap)))
	}
	down = (n + across - 1) / across
	return (n + down - 1) / down, down, bars
}

func (c Topics) page() (Style, int, int) {
	across, down, bars := c.grid()
	width, height := across*(panelWidth+panelGap)-panelGap, pageHead+down*(panelHead+bars*barPitch+panelGap)-panelGap
	return c.Style, max(300, width+2*margin), min(largestSide, max(smallestSide, height+2*margin))
}

func (c Topics) draw(ctx context.Context, s *sheet) error {
	across, down, bars := c.grid()
	switch {
	case bars == 0:
		return errors.New("chart: there is no topic with a term")
	case len(c.Topics) > mostTopics:
		return fmt.Errorf("chart: there are %d topics, but a chart shows at most %d", len(c.Topics), mostTopics)
	}
	s.heading("Each topic's share, and the weights of its terms")
	step := vg.Point{X: (s.Size().X + panelGap) / vg.Length(across), Y: (s.Size().Y + panelGap) / vg.Length(down)}
	pitch := min(2*barPitch, (step.Y-panelGap-panelHead)/vg.Length(bars))
	if pitch < noteSize {
		return fmt.Errorf("chart: %d topics of %d terms do not fit the page; show fewer, or make it larger", len(c.Topics), bars)
	}
	for i, topic := range c.Topics {
		corner := vg.Point{X: s.Min.X + step.X*vg.Length(i%across), Y: s.Max.Y - step.Y*vg.Length(i/across)}
		if err := errors.Join(ctx.Err(), s.panel(topic, corner, step.X-panelGap, pitch, palette[i%(len(palette)-1)])); err != nil {
			return err
		}
	}
	return nil
}

// panel draws a topic downwards from its top left corner.
func (s *sheet) panel(topic topics.Topic, corner vg.Point, width, pitch vg.Length, c color.NRGBA) error {
	terms, largest := slices.Concat(topic.Terms, topic.Opposite.Terms), math.SmallestNonzeroFloat64
	for _, term := range terms {
		if !drawable(term.Weight) {
			return fmt.Errorf("chart: the weight of %.40q in topic %d is %v, which cannot be drawn", term.Label, topic.Number, term.Weight)
		}
		largest = max(largest, math.Abs(term.Weight))
	}
	const inset = 3
	left, right, y := corner.X, corner.X+width, corner.Y-panelHead
	// both writes a label on the left and a figure on the right of one line.
	both := func(label, figure string, size, baseline vg.Length, bold bool, c color.Color) {
		number := s.caption(figure, s.face(size, false), width)
		s.write(number, vg.Point{X: right - inset - number.width, Y: baseline}, muted)
		s.write(s.caption(label, s.face(size, bold), width-number.width-3*inset), vg.Point{X: left + inset, Y: baseline}, c)
	}
	both(fmt.Sprint("Topic ", topic.Number), fmt.Sprintf("%.1f%%", 100*topic.Share), textSize, y+8, true, c)
	s.line(1, c, vg.Point{X: left, Y: y + 3}, vg.Point{X: right, Y: y + 3})
	for _, term := range terms {
		fill := translucent(c, 0.22)
		if term.Weight < 0 {
			fill = translucent(muted, 0.18)
		}
		end, top, bottom := left+width*vg.Length(math.Abs(term.Weight)/largest), y-0.75, y-pitch+0.75
		s.FillPolygon(fill, []vg.Point{{X: left, Y: top}, {X: end, Y: top}, {X: end, Y: bottom}, {X: left, Y: bottom}})
		both(term.Label, fmt.Sprintf("%#.2g", term.Weight), noteSize, y-pitch/2-noteSize/3, false, ink)
		y -= pitch
	}
	return nil
}
