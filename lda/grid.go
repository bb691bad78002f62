package lda

import (
	"context"
	"math"
	"slices"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/kernel"
	"github.com/semspace/semspace/internal/mem"
	"github.com/semspace/semspace/internal/parallel"
)

// A grid cuts the documents and the words into the same number of parts, and so
// the tokens into blocks. Blocks on one diagonal share no document and no word,
// so they can be sampled at once (Yan, Xu and Qi, 2009).
type grid struct {
	parts  int
	blocks []block // by part of the documents, then by part of the words
	tokens kernel.Tokens
}

// A block holds its tokens sorted by word and then cut into streams, which take
// turns. The tokens of one turn are drawn together: they seldom share a word or a
// document, so they need not wait for each other.
type block struct {
	kernel.Tokens
	streams int
}

const (
	// A block of minBlock tokens hides the cost of scheduling it.
	minBlock, maxParts = 4096, 64
	// docsPerStream keeps the tokens of one turn in different documents.
	docsPerStream = 4
	// maxTokens bounds the tokens of one cell, so that time does not grow with the counts.
	maxTokens = 64
)

// tokensIn returns the number of tokens, all of one weight, that stand for a count.
func tokensIn(count float64) int { return int(math.Ceil(min(count, maxTokens))) }

func newGrid(ctx context.Context, docs *dsm.Matrix) (*grid, error) {
	rows, cols := docs.Dims()
	before, perWord := make([]int, rows+1), make([]int, cols)
	for i := range rows {
		before[i+1] = before[i]
		columns, values := docs.Row(i)
		for c, j := range columns {
			n := tokensIn(values[c])
			before[i+1] += n
			perWord[j] += n
		}
	}
	total, parts := before[rows], 1
	for parts < maxParts && 2*parts <= rows && total >= 4*parts*parts*minBlock {
		parts *= 2
	}
	g := &grid{parts: parts, blocks: make([]block, parts*parts), tokens: kernel.Tokens{
		Docs: mem.Make[int32](total), Words: mem.Make[int32](total), Topics: mem.Make[uint16](total), Weights: mem.Make[float32](total),
	}}
	wordParts := dealWords(perWord, parts)
	firstDoc := func(part int) int {
		i, _ := slices.BinarySearch(before, total/parts*part+total%parts*part/parts)
		return i
	}
	return g, parallel.For(ctx, parts, func(_, part int) error {
		lo, hi := firstDoc(part), firstDoc(part+1)
		fill(g.blocks[part*parts:][:parts], g.tokens.Slice(before[lo], before[hi]), docs, lo, hi, wordParts)
		return nil
	})
}

// dealWords gives each word in turn to the part with the fewest tokens so far.
func dealWords(tokens []int, parts int) []uint8 {
	partOf, loads := make([]uint8, len(tokens)), make([]int, parts)
	for j, n := range tokens {
		if n > 0 {
			part := slices.Index(loads, slices.Min(loads))
			partOf[j], loads[part] = uint8(part), loads[part]+n
		}
	}
	return partOf
}

// fill lays out the tokens of documents lo to hi as one row of blocks.
func fill(blocks []block, tokens kernel.Tokens, docs *dsm.Matrix, lo, hi int, wordParts []uint8) {
	offsets, columns, values := docs.Raw()
	next, sizes := make([]int, len(wordParts)), make([]int, len(blocks))
	for c := offsets[lo]; c < offsets[hi]; c++ {
		next[columns[c]] += tokensIn(values[c])
	}
	for j, n := range next {
		if n > 0 {
			next[j] = sizes[wordParts[j]]
			sizes[wordParts[j]] += n
		}
	}
	start, streams := 0, max(1, min(kernel.DrawBatch, (hi-lo)/docsPerStream))
	for part, size := range sizes {
		blocks[part] = block{tokens.Slice(start, start+size), streams}
		start += size
	}
	for i := lo; i < hi; i++ {
		for c := offsets[i]; c < offsets[i+1]; c++ {
			j, n := columns[c], tokensIn(values[c])
			b, weight := &blocks[wordParts[j]], float32(values[c]/float64(n))
			for range n {
				at := b.place(next[j])
				b.Docs[at], b.Words[at], b.Weights[at] = int32(i), j, weight
				next[j]++
			}
		}
	}
}

// place returns the position of the token that is i-th by word. The few that are
// left over from streams of equal length make a last, short turn.
func (b *block) place(i int) int {
	length := len(b.Docs) / b.streams
	if i >= length*b.streams {
		return i
	}
	return i%length*b.streams + i/length
}
