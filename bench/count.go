package main

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/semspace/semspace/bench/internal/harness"
	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/corpus"
)

// cyrillicText is the dict corpus with a Cyrillic letter for each Latin one.
var cyrillicText = respelledDict("dict-cyrillic.txt", 1, func(letter rune, _ int) rune { return 'а' + letter })

// tenfoldText is the dict corpus ten times, each with its alphabet turned one
// further. That is the hardest case: words and cells grow nearly tenfold too.
var tenfoldText = respelledDict("dict-tenfold.txt", 10, func(letter rune, turn int) rune { return 'a' + (letter+rune(turn))%26 })

// tenthText is every tenth line of the dict corpus.
var tenthText = &harness.Input{File: "dict-tenth.txt", From: []*harness.Input{dictText}, Build: func(_ context.Context, path string, from []string) error {
	var text []byte
	for lines := range slices.Chunk(slices.Collect(bytes.Lines(harness.Must(os.ReadFile(from[0])))), 10) {
		text = append(text, lines[0]...)
	}
	return os.WriteFile(path, text, 0o666)
}}

func respelledDict(file string, copies int, respell func(letter rune, turn int) rune) *harness.Input {
	return &harness.Input{File: file, From: []*harness.Input{dictText}, Build: func(_ context.Context, path string, from []string) error {
		dict := harness.Must(os.ReadFile(from[0]))
		var text []byte
		for turn := range copies {
			text = append(text, bytes.Map(func(r rune) rune {
				if r < 'a' {
					return r
				}
				return respell(r-'a', turn)
			}, dict)...)
		}
		return os.WriteFile(path, text, 0o666)
	}}
}

func countRows() []harness.Row {
	// text2vec lets rare words leave gaps, so we do too.
	windows := corpus.Options{Window: 5, MinCount: 5, KeepGaps: true}
	text2vec := []harness.Peer{
		{Name: "text2vec serial", Script: "text2vec.R serial", Needs: "r-text2vec"},
		{Name: "text2vec parallel", Script: "text2vec.R parallel", Needs: "r-text2vec"},
	}
	documents := corpus.Options{Kind: corpus.DocumentTerm, MinDocs: 5}
	vectorizer := []harness.Peer{
		{Name: "CountVectorizer, words", Script: "vectorize.py words", Needs: "scikit-learn"},
		{Name: "CountVectorizer, str.split", Script: "vectorize.py split", Needs: "scikit-learn"},
	}
	return []harness.Row{
		countRow("count/window/dict", dictText, windows, text2vec, 10),
		countRow("count/window/go", goText, windows, text2vec, 10),
		countRow("count/termdoc/dict", dictText, documents, vectorizer, 5),
		countRow("count/termdoc/go", goText, documents, vectorizer, 5),
		countRow("count/termdoc/cyrillic", cyrillicText, documents, vectorizer, 5),
		tenfoldRow("count/tenfold/window/dict", dictText, tenthText, windows),
		tenfoldRow("count/tenfold/termdoc/dict", dictText, tenthText, documents),
		tenfoldRow("count/tenfold/window/disjoint", tenfoldText, dictText, windows),
		tenfoldRow("count/tenfold/termdoc/disjoint", tenfoldText, dictText, documents),
	}
}

// countRow times text file to matrix. Answers are sketched with their terms in
// the order of the alphabet, since each tool has an order of its own.
func countRow(name string, text *harness.Input, o corpus.Options, peers []harness.Peer, target float64) harness.Row {
	return harness.Row{
		Name: name, Inputs: []*harness.Input{text}, Peers: peers, Target: target,
		Ours: func(t *harness.Trial) { timeCount(t, o, 1) },
		Check: func(t *harness.Trial) harness.Verdict {
			return checkCount(t, plainCountSketch(t.Inputs[0], o))
		},
	}
}

// tenfoldRow races one count of a large text against twelve of a text a tenth its
// size, so a ratio of 1 means ten times the text in twelve times the time.
func tenfoldRow(name string, large, small *harness.Input, o corpus.Options) harness.Row {
	const twelve = "a tenth of the text, 12 times"
	return harness.Row{
		Name: name, Inputs: []*harness.Input{large, small}, Target: 1,
		Ours: func(t *harness.Trial) { timeCount(t, o, 1) },
		Peers: []harness.Peer{{Name: twelve, Go: func(t *harness.Trial) {
			t.Inputs = t.Inputs[1:]
			timeCount(t, o, 12)
		}}},
		Check: func(t *harness.Trial) harness.Verdict {
			if t.Name == twelve {
				return checkCount(t, plainCountSketch(t.Inputs[1], o))
			}
			return checkCount(t, plainCountSketch(t.Inputs[0], o))
		},
	}
}

func timeCount(t *harness.Trial, o corpus.Options, times int) {
	var m *dsm.Matrix
	t.Time(func() {
		for range times {
			m = nil // two answers at once would count towards peak memory
			m = harness.Must(corpus.Count(t.Ctx, o, corpus.Files(t.Inputs[0]))).Matrix
		}
	})
	terms := m.ColLabels()
	x, order := make([]float64, terms.Len()), make([]int, terms.Len())
	weights := probe(terms.Len())
	for rank, term := range slices.Sorted(slices.Values(terms.Labels())) {
		order[rank], _ = terms.Index(term)
		x[order[rank]] = weights[rank]
	}
	y := timesVector(m, x)
	if o.Kind != corpus.DocumentTerm {
		byFrequency := slices.Clone(y)
		for rank, i := range order {
			y[rank] = byFrequency[i]
		}
	}
	harness.Save(t, "sketch", y)
	harness.Save(t, "cells", []int{m.NNZ()})
}

func checkCount(t *harness.Trial, want []float64) harness.Verdict {
	got := t.Load("sketch")
	if len(got) != len(want) {
		return harness.Verdict{Detail: fmt.Sprintf("%d rows, not %d", len(got), len(want))}
	}
	// One miscounted pair moves its row by at least 1.
	miss := floats.Distance(got, want, 2)
	return harness.Verdict{OK: miss < 0.5, Detail: fmt.Sprintf("%.0f cells, error %.0e", t.Load("cells")[0], miss)}
}

// plainCountSketch finds the sketch of the right answer without a matrix.
func plainCountSketch(path string, o corpus.Options) (y []float64) {
	text, byDocument := string(harness.Must(os.ReadFile(path))), o.Kind == corpus.DocumentTerm
	rank := map[string]int{} // at first the count
	for line := range strings.Lines(text) {
		words := strings.Fields(line)
		if byDocument {
			words = slices.Compact(slices.Sorted(slices.Values(words)))
		}
		for _, w := range words {
			rank[w]++
		}
	}
	maps.DeleteFunc(rank, func(_ string, n int) bool { return n < max(o.MinCount, o.MinDocs) })
	for i, w := range slices.Sorted(maps.Keys(rank)) {
		rank[w] = i + 1 // 0 stands for a rare word
	}
	x, byTerm := append([]float64{0}, probe(len(rank))...), make([]float64, len(rank)+1)
	var ranks []int
	for line := range strings.Lines(text) {
		ranks = ranks[:0]
		sum := 0.0
		for w := range strings.FieldsSeq(line) {
			i := rank[w]
			for _, j := range ranks[max(0, len(ranks)-o.Window):] {
				byTerm[i] += x[j]
				byTerm[j] += x[i]
			}
			ranks, sum = append(ranks, i), sum+x[i]
		}
		y = append(y, sum)
	}
	if byDocument {
		return y
	}
	return byTerm[1:]
}
