package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// Every number is a small multiple of a half, so that all sums are exact.
func TestDraw(t *testing.T) {
	for seed := range uint64(60) {
		rng, atEnd := rand.New(rand.NewPCG(seed, 0)), seed%3 > 0
		topics, count := 1+rng.IntN(130), 1+rng.IntN(40)
		width, first := (topics+15)/16*16, rng.IntN(count)
		n := 1 + rng.IntN(min(DrawBatch, count-first))
		halves := func(n, least int) []float32 {
			s := guarded(t, make([]float32, n), atEnd)
			for i := range s {
				s[i] = float32(least+rng.IntN(4)) / 2
			}
			return s
		}
		d := NewDrawer(width)
		d.DocCounts, d.WordCounts, d.Alpha, d.Scale, d.Eta = halves(5*width, 0), halves(7*width, 0), halves(width, 1), halves(width, 1), 0.5
		d.Odds, d.spike, d.running = guarded(t, d.Odds[:n*width], atEnd), guarded(t, d.spike, atEnd), guarded(t, d.running, atEnd)
		clear(d.Scale[topics:])
		tokens := Tokens{guarded(t, make([]int32, count), atEnd), guarded(t, make([]int32, count), atEnd), make([]uint16, count), halves(count, 1)}
		for i := range count {
			tokens.Docs[i], tokens.Words[i], tokens.Topics[i] = rng.Int32N(5), rng.Int32N(7), uint16(rng.IntN(topics))
			d.Uniform[i%DrawBatch] = float32(rng.IntN(64)) / 64
		}
		for _, with := range drawers {
			d.draw(with, &tokens, first, n)
			for i := range n {
				odds, total, topic := plainDraw(d, tokens.Slice(first+i, first+i+1), d.Uniform[i], with.lanes)
				if got := d.Odds[i*width:][:width]; !slices.Equal(got, odds) || d.Totals[i] != total || int(d.Drawn[i]) != topic {
					t.Fatalf("%s, seed %d, token %d:\ngot  %d of %v, %v\nwant %d of %v, %v", with.name, seed, i, d.Drawn[i], d.Totals[i], got, topic, total, odds)
				}
			}
		}
	}
}

func plainDraw(d *Drawer, token Tokens, uniform float32, lanes int) (odds []float32, total float32, topic int) {
	width := len(d.Alpha)
	doc := slices.Clone(d.DocCounts[int(token.Docs[0])*width:][:width])
	word := slices.Clone(d.WordCounts[int(token.Words[0])*width:][:width])
	for _, counts := range [][]float32{doc, word} {
		counts[token.Topics[0]] = max(0, counts[token.Topics[0]]-token.Weights[0])
	}
	for k := range width {
		odds = append(odds, (doc[k]+d.Alpha[k])*(word[k]+d.Eta)*d.Scale[k])
		total += odds[k]
	}
	rest := uniform * total
	for lane := range lanes {
		for k := lane; k < width; k += lanes {
			if rest -= odds[k]; rest < 0 {
				return odds, total, k
			}
		}
	}
	return odds, total, -1
}
