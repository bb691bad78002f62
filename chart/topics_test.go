package chart

import (
	"io"
	"math"
	"slices"
	"testing"

	"github.com/semspace/semspace/topics"
)

func TestTopics(t *testing.T) {
	term := topics.Entry{Label: "<b>&", Weight: 0.25}
	topic := topics.Topic{
		Number: 7, Share: 0.125,
		Pole: topics.Pole{Terms: []topics.Entry{term}}, Opposite: topics.Pole{Terms: []topics.Entry{{Label: "cold", Weight: -0.5}}},
	}
	texts := textsOf(t, Topics{Topics: []topics.Topic{topic, {}}})
	for _, want := range []string{"Topic 7", "12.5%", "<b>&", "0.25", "cold", "-0.50"} {
		if !slices.Contains(texts, want) {
			t.Errorf("%q is not among %q", want, texts)
		}
	}
	many := func(n, terms int, term topics.Entry) Topics {
		return Topics{Topics: slices.Repeat([]topics.Topic{{Pole: topics.Pole{Terms: slices.Repeat([]topics.Entry{term}, terms)}}}, n)}
	}
	textsOf(t, many(200, 20, term))
	for name, c := range map[string]Topics{
		"no topic": {}, "too many topics": many(201, 1, term), "too many terms": many(1, 1000, term), "NaN": many(1, 1, topics.Entry{Weight: math.NaN()}),
	} {
		if Write(t.Context(), io.Discard, c, SVG) == nil {
			t.Errorf("a chart with %s is drawn", name)
		}
	}
}
