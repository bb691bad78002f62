package corpus

import (
	"context"
	"math"

	"github.com/semspace/semspace/internal/mem"
	"github.com/semspace/semspace/internal/parallel"
)

// Entries of a concordance's stream, beside the numbers of features.
const (
	edge   = -1 // ends every window
	closed = -2 // marks a token that takes no place in the stream
)

// A concordance lists where each target occurs.
type concordance struct {
	// stream is the text as a window sees it. A word that takes a place but is no
	// feature has the number after the last feature.
	stream []int32
	// Target i occurs at places[starts[i]:starts[i+1]], in the order of the text.
	starts []int
	places []uint32
	// A target that is not in the lexicon may take no place in the stream. Then it
	// lies just before each of its places.
	between []bool
}

// A role is what a token becomes in a concordance.
type role struct{ entry, target int32 }

// newConcordance sorts the tokens by target, by counting. It uses the tokens up.
func newConcordance(ctx context.Context, t *text, l *layout, o *Options) (*concordance, error) {
	targets := l.targets.Len()
	c := &concordance{starts: make([]int, targets+1), between: make([]bool, targets)}
	roles := c.assignRoles(l, o.KeepGaps)

	// Any number of parts gives the same order, and each costs an array of cursors.
	parts := min(parallel.Workers(ctx), len(t.tokens)/tokenGrain+1)
	eachPart := func(body func(part int, tokens []int32)) error {
		return parallel.For(ctx, parts, func(_, part int) error {
			size := len(t.tokens)/parts + 1
			for at, end := part*size, min((part+1)*size, len(t.tokens)); at < end && ctx.Err() == nil; at += tokenGrain {
				body(part, t.tokens[at:min(at+tokenGrain, end)])
			}
			return ctx.Err()
		})
	}
	cursors, offsets := make([][]uint32, parts), make([]int, parts+1)
	err := eachPart(func(part int, tokens []int32) {
		count, length := scratch(cursors, part, targets+1), 0
		for _, token := range tokens {
			r := roles[token]
			count[r.target]++
			length += oneIf(r.entry != closed)
		}
		offsets[part+1] += length
	})
	if err != nil {
		return nil, err
	}
	total := 0
	for i := range targets {
		for part := range parts {
			cursor := scratch(cursors, part, targets+1)
			cursor[i], total = uint32(total), total+int(cursor[i])
		}
		c.starts[i+1] = total
	}
	for part := range parts {
		offsets[part+1] += offsets[part]
	}

	c.stream, c.places = mem.Make[int32](offsets[parts]), mem.Make[uint32](total)
	err = eachPart(func(part int, tokens []int32) {
		stream, places, cursor, at := c.stream, c.places, cursors[part], offsets[part]
		for _, token := range tokens {
			r := roles[token]
			if int(r.target) < targets {
				places[cursor[r.target]] = uint32(at)
				cursor[r.target]++
			}
			if r.entry != closed {
				stream[at] = r.entry
				at++
			}
		}
		offsets[part] = at
	})
	mem.Release(t.tokens)
	return c, err
}

// assignRoles gives a token that is no target the number after the last target.
func (c *concordance) assignRoles(l *layout, keepGaps bool) []role {
	roles := make([]role, len(l.term))
	for id := range int32(len(roles)) {
		r := role{l.feature[id], l.target[id]}
		switch {
		case id == boundary:
			r.entry = edge
		case id == absorbed || l.term[id] == none && !keepGaps:
			r.entry = closed
		case r.entry == none:
			r.entry = int32(l.features.Len())
		}
		if r.target == none {
			r.target = int32(len(c.between))
		} else {
			c.between[r.target] = r.entry == closed
		}
		roles[id] = r
	}
	return roles
}

func (o *Options) subsamples() bool {
	return o.Subsample > 0 && (o.Kind == "" || o.Kind == TermTerm)
}

// subsample removes tokens of frequent terms. The draw for each token follows
// from the seed and its position alone.
func subsample(ctx context.Context, t *text, l *layout, o *Options) error {
	total := 0.0
	for _, f := range l.lexicon.Frequencies {
		total += float64(f)
	}
	const certain = 1 << 31
	chance := make([]uint32, len(l.term))
	for id, i := range l.term {
		if chance[id] = certain; i != none && l.lexicon.Frequencies[i] > 0 {
			chance[id] = uint32(certain * min(1, math.Sqrt(o.Subsample*total/float64(l.lexicon.Frequencies[i]))))
		}
	}
	seed := splitMix(o.Seed, 0)
	return parallel.Range(ctx, len(t.tokens), tokenGrain, func(_, lo, hi int) error {
		tokens := t.tokens[lo:hi]
		for i, token := range tokens {
			drop := oneIf(uint32(splitMix(seed, lo+i)>>33) >= chance[token])
			tokens[i] = token + int32(drop)*(removed-token)
		}
		return nil
	})
}

// splitMix returns output i of the generator SplitMix64 (Steele, Lea and Flood, 2014).
func splitMix(seed uint64, i int) uint64 {
	z := seed + uint64(i+1)*0x9e3779b97f4a7c15
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}
