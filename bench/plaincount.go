package main

import (
	"cmp"
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/semspace/semspace/bench/internal/harness"
	"github.com/semspace/semspace/dsm"
)

func windowCounts(_ context.Context, text string) *dsm.Matrix {
	lines, words := frequentWords(text, false)
	var rows, cols []int32
	for _, line := range lines {
		for i, word := range line {
			for _, before := range line[max(0, i-5):i] {
				rows, cols = append(rows, word, before), append(cols, before, word)
			}
		}
	}
	m := harness.Must(dsm.FromTriplets(words.Len(), words.Len(), rows, cols, slices.Repeat([]float64{1}, len(rows))))
	return harness.Must(m.WithLabels(words, words))
}

func termDocument(_ context.Context, text string) *dsm.Matrix {
	lines, words := frequentWords(text, true)
	var rows, cols []int32
	for i, line := range lines {
		rows, cols = append(rows, slices.Repeat([]int32{int32(i)}, len(line))...), append(cols, line...)
	}
	m := harness.Must(dsm.FromTriplets(len(lines), words.Len(), rows, cols, slices.Repeat([]float64{1}, len(rows))))
	return harness.Must(m.WithLabels(nil, words))
}

// frequentWords returns the lines of a text with only the words seen 5 times or more.
func frequentWords(path string, oncePerLine bool) (lines [][]int32, vocab *dsm.Vocab) {
	text := string(harness.Must(os.ReadFile(path)))
	count := make(map[string]int)
	for line := range strings.Lines(text) {
		words := strings.Fields(line)
		if oncePerLine {
			slices.Sort(words)
			words = slices.Compact(words)
		}
		for _, w := range words {
			count[w]++
		}
	}
	maps.DeleteFunc(count, func(_ string, n int) bool { return n < 5 })
	vocab = harness.Must(dsm.NewVocab(slices.SortedFunc(maps.Keys(count), func(a, b string) int {
		return cmp.Or(count[b]-count[a], strings.Compare(a, b))
	})))
	for line := range strings.Lines(text) {
		var kept []int32
		for w := range strings.FieldsSeq(line) {
			if i, ok := vocab.Index(w); ok {
				kept = append(kept, int32(i))
			}
		}
		lines = append(lines, kept)
	}
	return lines, vocab
}
