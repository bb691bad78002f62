package eval

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/corpus"
)

// Coherence tells how much the leading words of a topic occur together. Each
// measure is a mean over pairs of words, with ε = 1e-12, and higher is better.
type Coherence struct {
	// NPMI is ln((P(a, b) + ε) / (P(a)·P(b))) / −ln(P(a, b) + ε), from −1 to 1.
	// Of the two, it agrees better with people.
	NPMI float64 `json:"npmi"`
	// UMass is ln((P(a, b) + ε) / P(a)), where a is ranked above b. It is at most 0.
	UMass float64 `json:"umass"`
	// Pairs is the number of pairs in the means. With none, both are 0.
	Pairs int `json:"pairs"`
}

// A CoherenceResult scores a list of topics.
type CoherenceResult struct {
	Coherence             // the means over the topics that have pairs, and all their pairs
	Topics    []Coherence `json:"topics"`
	Missing   []string    `json:"missing"` // words that never occur, which are left out
}

// DocumentCoherence scores topics, each a list of up to 1,000 words with the most
// important first, on a matrix with a row for each document. P is the share of the
// rows in which the words' cells are not zero. Columns without labels go by their numbers.
func DocumentCoherence(ctx context.Context, topics [][]string, documents mat.Matrix) (CoherenceResult, error) {
	docs, err := dsm.AsMatrix(ctx, documents)
	if err != nil {
		return CoherenceResult{}, err
	}
	words, err := newTopicWords(topics)
	if err != nil {
		return CoherenceResult{}, err
	}
	rows, cols := docs.Dims()
	seats, together := make([][]seat, cols), newMeetings(topics)
	for j := range seats {
		seats[j] = words[docs.ColLabels().Label(j)]
	}
	for i := range rows {
		if i%1024 == 0 && ctx.Err() != nil {
			return CoherenceResult{}, ctx.Err()
		}
		columns, _ := docs.Row(i)
		for _, j := range columns {
			together.attend(seats[j])
		}
		together.adjourn()
	}
	return scoreTopics(topics, together, together)
}

// CoherenceOptions say how [TextCoherence] reads its text.
type CoherenceOptions struct {
	Tokenizer corpus.Tokenizer // should be the one that the topics were counted with
	Unit      corpus.Unit      // what makes a document
	Window    int              // the tokens in a window, from 2 to 1,000; 0 means 10
}

// TextCoherence is [DocumentCoherence] on running text, as most papers report it.
// For NPMI, P is the share of the windows that slide through each document; a
// shorter document is one window. For UMass it is the share of the documents.
func TextCoherence(ctx context.Context, topics [][]string, o CoherenceOptions, sources ...corpus.Source) (CoherenceResult, error) {
	window := cmp.Or(o.Window, 10)
	if window < 2 || window > 1000 {
		return CoherenceResult{}, fmt.Errorf("eval: the window is %d tokens, but must be from 2 to 1000", window)
	}
	words, err := newTopicWords(topics)
	if err != nil {
		return CoherenceResult{}, err
	}
	windows, documents := newMeetings(topics), newMeetings(topics)
	var seats [][]seat
	_, err = o.Tokenizer.Scan(ctx, o.Unit, func(units [][]string) error {
		for _, unit := range units {
			seats = seats[:0]
			for _, token := range unit {
				seats = append(seats, words[token])
			}
			documents.hold(seats)
			for end := min(window, len(seats)); end <= len(seats); end++ {
				windows.hold(seats[max(0, end-window):end])
			}
		}
		return nil
	}, sources...)
	if err != nil {
		return CoherenceResult{}, err
	}
	return scoreTopics(topics, windows, documents)
}

// A seat is the place of a word in a topic.
type seat struct{ topic, rank int }

// newTopicWords returns the seats of each word.
func newTopicWords(topics [][]string) (map[string][]seat, error) {
	const most = 1000
	words := map[string][]seat{}
	for k, topic := range topics {
		if len(topic) > most {
			return nil, fmt.Errorf("eval: topic %d lists %d words, but coherence takes at most %d", k, len(topic), most)
		}
		for rank, word := range topic {
			if seats := words[word]; len(seats) > 0 && seats[len(seats)-1].topic == k {
				return nil, fmt.Errorf("eval: topic %d lists %q twice", k, word)
			}
			words[word] = append(words[word], seat{k, rank})
		}
	}
	return words, nil
}

// meetings counts the documents or windows in which words of a topic meet.
type meetings struct {
	held    float64
	counts  []*mat.SymDense // for each topic; the diagonal counts single words
	present [][]int         // for each topic, the ranks at the present meeting
	topics  []int           // those with any
}

func newMeetings(topics [][]string) *meetings {
	m := &meetings{present: make([][]int, len(topics))}
	for _, topic := range topics {
		m.counts = append(m.counts, mat.NewSymDense(max(1, len(topic)), nil))
	}
	return m
}

func (m *meetings) hold(tokens [][]seat) {
	for _, seats := range tokens {
		m.attend(seats)
	}
	m.adjourn()
}

// attend brings a word to the present meeting, unless it is there already.
func (m *meetings) attend(seats []seat) {
	for _, s := range seats {
		present := m.present[s.topic]
		if len(present) == 0 {
			m.topics = append(m.topics, s.topic)
		} else if slices.Contains(present, s.rank) {
			return
		}
		m.present[s.topic] = append(present, s.rank)
	}
}

func (m *meetings) adjourn() {
	for _, k := range m.topics {
		counts, present := m.counts[k], m.present[k]
		for i, a := range present {
			for _, b := range present[:i+1] {
				counts.SetSym(a, b, counts.At(a, b)+1)
			}
		}
		m.present[k] = present[:0]
	}
	m.held, m.topics = m.held+1, m.topics[:0]
}

func (m *meetings) share(topic, a, b int) float64 { return m.counts[topic].At(a, b) / max(1, m.held) }

func scoreTopics(topics [][]string, windows, documents *meetings) (CoherenceResult, error) {
	const epsilon = 1e-12
	r := CoherenceResult{Topics: make([]Coherence, len(topics)), Missing: []string{}}
	var scored float64
	for k, topic := range topics {
		c := &r.Topics[k]
		var above []int
		for b, word := range topic {
			if documents.share(k, b, b) == 0 {
				r.Missing = append(r.Missing, word)
				continue
			}
			for _, a := range above {
				if both := windows.share(k, a, b) + epsilon; both < 1 { // words that are everywhere tell nothing
					c.NPMI += math.Log(both/(windows.share(k, a, a)*windows.share(k, b, b))) / -math.Log(both)
				}
				c.UMass += min(0, math.Log((documents.share(k, a, b)+epsilon)/documents.share(k, a, a)))
			}
			c.Pairs, above = c.Pairs+len(above), append(above, b)
		}
		if c.Pairs > 0 {
			c.NPMI, c.UMass = c.NPMI/float64(c.Pairs), c.UMass/float64(c.Pairs)
			r.NPMI, r.UMass, r.Pairs, scored = r.NPMI+c.NPMI, r.UMass+c.UMass, r.Pairs+c.Pairs, scored+1
		}
	}
	if scored == 0 {
		return CoherenceResult{}, fmt.Errorf("eval: %w: no topic has two words that occur in the documents", ErrUndefined)
	}
	r.NPMI, r.UMass = r.NPMI/scored, r.UMass/scored
	slices.Sort(r.Missing)
	r.Missing = slices.Compact(r.Missing)
	return r, nil
}
