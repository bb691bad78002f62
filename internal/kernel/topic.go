package kernel

import (
	"sort"

	"github.com/semspace/semspace/internal/mem"
)

// Tokens are occurrences of words in documents, each with its topic and its weight.
type Tokens struct {
	Docs, Words []int32
	Topics      []uint16
	Weights     []float32
}

// Slice returns the tokens from lo to hi.
func (t Tokens) Slice(lo, hi int) Tokens {
	return Tokens{t.Docs[lo:hi], t.Words[lo:hi], t.Topics[lo:hi], t.Weights[lo:hi]}
}

// DrawBatch is the most tokens that one call of [Drawer.Draw] takes, and the fastest number.
const DrawBatch = 16

// A Drawer draws topics for collapsed Gibbs sampling. Each row of counts, like
// Alpha and Scale, has an element for each topic and is padded to whole lines.
type Drawer struct {
	DocCounts, WordCounts []float32
	Alpha, Scale          []float32
	Eta                   float32

	Uniform [DrawBatch]float32 // a random number in [0, 1) for each token
	Drawn   [DrawBatch]int32   // its new topic, which rounding can leave past the last one
	Odds    []float32          // its row of odds
	Totals  [DrawBatch]float32 // their sum

	spike   []float32 // a one between two rows of zeros
	running []float32 // the sums down each lane, and one more line
}

// NewDrawer returns a drawer for rows of the given width, with Scale and Odds in place.
func NewDrawer(width int) *Drawer {
	d := &Drawer{
		Scale: mem.Make[float32](width), Odds: mem.Make[float32](DrawBatch * width),
		spike: mem.Make[float32](2 * width), running: mem.Make[float32](width + Lanes[float32]()),
	}
	d.spike[width] = 1
	return d
}

// Draw draws a topic for each of the n tokens from first on, and changes no count.
// The odds of topic k are
//
//	(doc[k] + Alpha[k]) · (word[k] + Eta) · Scale[k],
//
// with the token's own weight taken out of both counts. Meanwhile it fetches the
// rows of the next n tokens into the cache. It takes on trust that every token's
// document, word and topic lie within the counts.
func (d *Drawer) Draw(t *Tokens, first, n int) { d.draw(drawers[0], t, first, n) }

func (d *Drawer) draw(with drawer, t *Tokens, first, n int) {
	width := len(d.spike) / 2
	needFactor(d.Alpha[:width], d.Scale)
	need(d.Odds, n*width)
	ahead := min(n, len(t.Docs)-first-n)
	if n < 1 || ahead < 0 {
		panic("kernel: tokens out of range")
	}
	with.draw(d.Drawn[:n], d.Odds, d.Totals[:], d.Uniform[:],
		t.Docs[first:], t.Words[first:len(t.Docs)], t.Topics[first:first+n], t.Weights[first:first+n],
		d.DocCounts, d.WordCounts, d.Alpha[:width], d.Scale, d.spike, d.running, d.Eta, ahead)
}

// A drawer is the kernel of Draw for one instruction set. It lays the odds end to
// end lane by lane: topics 0, lanes, 2·lanes and so on come before topic 1.
type drawer struct {
	name  string
	lanes int
	draw  func(drawn []int32, odds, totals, uniform []float32, docs, words []int32, topics []uint16, weights,
		docCounts, wordCounts, alpha, scale, spike, running []float32, eta float32, ahead int)
}

// drawers lists what this processor can run, the fastest first.
var drawers = append(acceleratedDrawers(), drawer{"Go", 1, drawTopicsGo})

func drawTopicsGo(drawn []int32, odds, totals, uniform []float32, docs, words []int32, topics []uint16, weights,
	docCounts, wordCounts, alpha, scale, _, running []float32, eta float32, _ int,
) {
	width := len(alpha)
	scale, running = scale[:width], running[:width]
	for i := range drawn {
		doc, word, odds := docCounts[int(docs[i])*width:][:width], wordCounts[int(words[i])*width:][:width], odds[i*width:][:width]
		var sum float32
		for k := range odds {
			x, y := doc[k], word[k]
			if k == int(topics[i]) {
				x, y = x-weights[i], y-weights[i]
			}
			if x < 0 || y < 0 {
				x, y = max(0, x), max(0, y)
			}
			odds[k] = (x + alpha[k]) * ((y + eta) * scale[k])
			sum += odds[k]
			running[k] = sum
		}
		threshold := uniform[i] * sum
		totals[i], drawn[i] = sum, int32(sort.Search(width, func(k int) bool { return running[k] > threshold }))
	}
}
