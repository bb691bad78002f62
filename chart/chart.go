package chart

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image/color"
	"io"
	"path/filepath"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/semspace/semspace/internal/atomicfile"
)

// A Chart is a [Map], a [Spectrum], [Ratings] or [Topics].
type Chart interface {
	// page returns the chart's style, and the size that suits it.
	page() (s Style, width, height int)
	draw(ctx context.Context, s *sheet) error
}

// A Style is what all charts have in common.
type Style struct {
	Title string
	// Width and Height are in points, from 200 to 4,000. A PNG has two pixels to
	// a point. The defaults suit the chart.
	Width, Height int
	// Font is a TrueType or OpenType file for a PNG. The default is Liberation Sans,
	// which has Latin, Greek and Cyrillic. An SVG leaves the fonts to its viewer.
	Font []byte
}

const smallestSide, largestSide = 200, 4000

// A Format is a kind of picture.
type Format string

// The formats.
const (
	SVG Format = "svg"
	PNG Format = "png"
)

// FormatOf returns the format that the extension of a path names.
func FormatOf(path string) (Format, error) {
	f := Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")))
	if f != SVG && f != PNG {
		return "", fmt.Errorf("chart: the name %q ends in neither .svg nor .png", path)
	}
	return f, nil
}

// Save draws a chart in the format that the extension of path names. The file is
// replaced only once the new one is complete.
func Save(ctx context.Context, path string, c Chart) error {
	f, err := FormatOf(path)
	if err != nil {
		return err
	}
	return atomicfile.Write(ctx, path, func(w io.Writer) error { return Write(ctx, w, c, f) })
}

// Write is [Save] for a stream. If the chart cannot be drawn, nothing is written.
func Write(ctx context.Context, w io.Writer, c Chart, f Format) error {
	if c == nil {
		return errors.New("chart: the chart is nil")
	}
	style, width, height := c.page()
	width, height = cmp.Or(style.Width, width), cmp.Or(style.Height, height)
	if min(width, height) < smallestSide || max(width, height) > largestSide {
		return fmt.Errorf("chart: the size is %d × %d, but each side must be from %d to %d points", width, height, smallestSide, largestSide)
	}
	var canvas vg.CanvasWriterTo
	switch width, height := vg.Length(width), vg.Length(height); f {
	case SVG:
		canvas, style.Font = portableSVG{vgsvg.New(width, height)}, nil
	case PNG:
		canvas = vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(144))}
	default:
		return fmt.Errorf("chart: unknown format %q: choose svg or png", f)
	}
	letters, err := newLettering(style.Font, f == PNG)
	if err != nil {
		return err
	}
	s := &sheet{Canvas: draw.New(canvas), lettering: letters, title: style.Title}
	s.SetColor(color.White) // an SVG would be transparent, and unreadable on a dark page
	s.Fill(s.Path())
	s.Canvas = draw.Crop(s.Canvas, margin, -margin, margin, -margin)
	if err := cmp.Or(c.draw(ctx, s), letters.missing, ctx.Err()); err != nil {
		return err
	}
	_, err = canvas.WriteTo(w)
	return err
}

// portableSVG names fonts of equal widths for viewers that lack Liberation Sans.
type portableSVG struct{ *vgsvg.Canvas }

func (c portableSVG) WriteTo(w io.Writer) (int64, error) {
	const family = `style="font-family:Liberation Sans` // no label has this, since quotes are escaped
	var b bytes.Buffer
	if _, err := c.Canvas.WriteTo(&b); err != nil {
		return 0, err
	}
	n, err := w.Write(bytes.ReplaceAll(b.Bytes(), []byte(family), []byte(family+",Arial,Helvetica,sans-serif")))
	return int64(n), err
}
