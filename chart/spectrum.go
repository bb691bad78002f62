package chart

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/plot/vg"
)

// A Spectrum is a plot of singular values, or others that are not negative, against their numbers from 1.
type Spectrum struct {
	Style
	Values []float64
	// Name is the title of the vertical axis. The default is "singular value".
	Name string
}

func (c Spectrum) page() (Style, int, int) { return c.Style, 600, 380 }

func (c Spectrum) draw(_ context.Context, s *sheet) error {
	n := len(c.Values)
	if n == 0 {
		return errors.New("chart: the spectrum has no values")
	}
	if i := slices.IndexFunc(c.Values, func(v float64) bool { return v < 0 || !drawable(v) }); i >= 0 {
		return fmt.Errorf("chart: value %d of the spectrum is %v, which cannot be drawn", i+1, c.Values[i])
	}
	s.heading(fmt.Sprintf("rank %d, from %.5g to %.5g", n, c.Values[0], c.Values[n-1]))
	x, y := axis{title: "dimension"}, axis{title: cmp.Or(c.Name, "singular value")}
	x.min, x.max = around(1, float64(n))
	_, y.max = around(0, slices.Max(c.Values))
	x.ticks, y.ticks = roundTicks(1, float64(n), 1), roundTicks(0, y.max, 0)
	_, at := s.axes(x, y)

	curve := make([]vg.Point, n)
	for i, v := range c.Values {
		curve[i] = at(float64(i+1), v)
	}
	s.FillPolygon(translucent(blue, 0.12), append(curve, at(float64(n), 0), at(1, 0)))
	s.line(1.5, blue, curve...)
	const radius = 2.4
	for i, p := range curve { // dots, for as long as they stay apart
		if step := p.Sub(curve[max(i-1, 0)]); i > 0 && step.Dot(step) < 4*radius*radius {
			break
		}
		s.dot(p, radius, blue)
	}
	return nil
}
