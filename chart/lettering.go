package chart

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"codeberg.org/go-fonts/liberation/liberationsansbold"
	"codeberg.org/go-fonts/liberation/liberationsansregular"
	xfont "golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"golang.org/x/text/unicode/bidi"
	"golang.org/x/text/unicode/norm"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// ErrScript reports text that a PNG cannot show: the font lacks a character, or
// the script runs from right to left or reorders its letters. An SVG shows any text.
var ErrScript = errors.New("a PNG cannot show this script")

// lettering measures text and makes it fit to draw.
type lettering struct {
	regular, bold font.Face
	raster        bool  // the glyphs come from these faces, and not from a viewer's
	missing       error // about the first text that cannot be drawn
}

func newLettering(own []byte, raster bool) (*lettering, error) {
	regular, bold := liberationsansregular.TTF, liberationsansbold.TTF
	if own != nil {
		regular, bold = own, own
	}
	l := &lettering{raster: raster}
	l.regular.Font = font.Font{Typeface: "chart", Variant: "Sans"}
	l.bold.Font = font.Font{Typeface: "chart", Variant: "Sans", Weight: xfont.WeightBold}
	var err error
	if l.regular.Face, err = firstFont(regular); err == nil {
		l.bold.Face, err = firstFont(bold)
	}
	if err != nil {
		return nil, fmt.Errorf("chart: the font is not a TrueType or OpenType file: %w", err)
	}
	return l, nil
}

// firstFont also takes a collection, which is how most Chinese and Japanese fonts come.
func firstFont(file []byte) (*opentype.Font, error) {
	fonts, err := opentype.ParseCollection(file)
	if err != nil {
		return nil, err
	}
	return fonts.Font(0)
}

func (l *lettering) face(size vg.Length, bold bool) font.Face {
	face := l.regular
	if bold {
		face = l.bold
	}
	face.Font.Size = size
	return face
}

func (l *lettering) has(r rune) bool {
	glyph, _ := l.regular.Face.GlyphIndex(nil, r)
	return glyph != 0
}

// A caption is one line of text, ready to draw.
type caption struct {
	text  string
	face  font.Face
	width vg.Length
}

// caption escapes what cannot be seen, and cuts text short where it passes the given width.
func (l *lettering) caption(text string, face font.Face, widest vg.Length) caption {
	c, em := caption{face: face}, face.Font.Size
	for _, r := range visible(text) {
		width := 1.25 * em // a viewer's glyph, which may be an emoji
		if l.has(r) {
			width = face.Width(string(r))
		}
		if c.width+width > widest-em {
			c.text, c.width = c.text+"…", c.width+em
			break
		}
		c.text, c.width = c.text+string(r), c.width+width
		if l.raster && l.missing == nil {
			l.missing = l.checkGlyph(text, r)
		}
	}
	return c
}

func (l *lettering) checkGlyph(text string, r rune) error {
	properties, _ := bidi.LookupRune(r)
	switch class := properties.Class(); {
	case class == bidi.R || class == bidi.AL || unicode.Is(unicode.Mc, r):
		return fmt.Errorf("chart: %.40q: %w; write an SVG", text, ErrScript)
	case !l.has(r):
		return fmt.Errorf("chart: %.40q: %w with a font that lacks %#U; write an SVG, or give another font", text, ErrScript, r)
	}
	return nil
}

// visible replaces what XML forbids, or a reader could not see, by Go's escapes.
func visible(text string) string {
	const (
		longest = 2000           // bytes; more than any sheet can show
		joiners = "\u200c\u200d" // part of the spelling in Persian and Indic scripts
	)
	var b strings.Builder
	for text = norm.NFC.String(text[:min(len(text), longest)]); text != ""; {
		r, size := utf8.DecodeRuneInString(text)
		char := text[:size]
		if !utf8.ValidString(char) || !unicode.IsGraphic(r) && !strings.ContainsRune(joiners, r) {
			char = strings.Trim(strconv.Quote(char), `"`)
		}
		b.WriteString(char)
		text = text[size:]
	}
	return b.String()
}
