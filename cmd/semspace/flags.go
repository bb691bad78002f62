package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/semspace/semspace/dsm/format"
	"github.com/semspace/semspace/similarity"
	"github.com/semspace/semspace/weighting"
)

// In the library a zero option means the default. Flags of these two types refuse
// 0, so that --rank 0 cannot quietly become 300.
type (
	positiveInt   int
	positiveFloat float64
)

func (p *positiveInt) UnmarshalText(text []byte) error {
	n, err := strconv.Atoi(string(text))
	if *p = positiveInt(n); err != nil || n < 1 {
		return fmt.Errorf("%q is not a whole number from 1 up", text)
	}
	return nil
}

func (p *positiveFloat) UnmarshalText(text []byte) error {
	x, err := strconv.ParseFloat(string(text), 64)
	if *p = positiveFloat(x); err != nil || x <= 0 || math.IsNaN(x) {
		return fmt.Errorf("%q is not a number above 0", text)
	}
	return nil
}

// choices are the lists in the help text, taken from the library.
func choices() kong.Vars {
	return kong.Vars{
		"formats":      list(format.Formats()),
		"scores":       list(scoreNames()),
		"associations": list(weighting.Scores()),
		"measures":     list(similarity.Measures()),
		"tfs":          list(weighting.TFs()),
		"idfs":         list(weighting.IDFs()),
		"variants":     list(weighting.BM25Variants()),
		"curves":       list(weighting.Curves()),
		"scalings":     list(weighting.Scalings()),
		"criteria":     list(weighting.Criteria()),
	}
}

func list[T ~string](names []T) string {
	texts := make([]string, len(names))
	for i, name := range names {
		texts[i] = string(name)
	}
	return strings.Join(texts, ", ")
}

// A scoped flag has an effect only with some value of another.
type scoped struct {
	flag           string
	given, applies bool
}

// checkScope refuses a flag that would be ignored under the given choice.
func checkScope(choice string, flags ...scoped) error {
	for _, f := range flags {
		if f.given && !f.applies {
			return usagef("%s has no effect with %s", f.flag, choice)
		}
	}
	return nil
}

// A separator is a character that parts fields. The two that are hard to type have names.
type separator byte

func (s *separator) UnmarshalText(text []byte) error {
	switch name := string(text); {
	case name == "tab" || name == `\t`:
		*s = '\t'
	case name == "space":
		*s = ' '
	case len(name) == 1:
		*s = separator(name[0])
	default:
		return fmt.Errorf("%q is not one character, tab or space", text)
	}
	return nil
}
