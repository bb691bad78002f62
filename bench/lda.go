package main

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/bench/internal/harness"
	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/corpus"
	"github.com/semspace/semspace/dsm/format"
	"github.com/semspace/semspace/eval"
	"github.com/semspace/semspace/lda"
)

const ldaTopics = 100

var (
	dictEntries = matrixInput("dict-entries", dictText, longLines, size{})
	ldaTraining = matrixInput("dict-entries-training", dictEntries, tenths(false), size{18_096, 21_404, 854_740, 1_098_897})
	ldaHeldOut  = matrixInput("dict-entries-heldout", dictEntries, tenths(true), size{})
	// ldaMarket is for R, which reads no .npz.
	ldaMarket = &harness.Input{File: "dict-entries-training.mtx", From: []*harness.Input{ldaTraining}, Build: func(ctx context.Context, path string, from []string) error {
		unlabelled := harness.Must(loadMatrix(from[0]).WithLabels(nil, nil))
		return format.WriteFile(ctx, path, unlabelled, format.WriteOptions{Format: format.MatrixMarket})
	}}
)

// longLines counts the lines of 50 tokens or more, without the commonest words.
func longLines(ctx context.Context, text string) *dsm.Matrix {
	var long []byte
	for line := range bytes.Lines(harness.Must(os.ReadFile(text))) {
		if bytes.Count(line, []byte(" "))+1 >= 50 {
			long = append(long, line...)
		}
	}
	options := corpus.Options{Kind: corpus.DocumentTerm, Unit: corpus.ByLine, MinDocs: 5, MaxDocShare: 0.1, Tokenizer: corpus.Tokenizer{MinLength: 3}}
	return harness.Must(corpus.Count(ctx, options, corpus.Reader("dict", bytes.NewReader(long)))).Matrix
}

// tenths picks every tenth row, or all the others.
func tenths(tenth bool) func(context.Context, string) *dsm.Matrix {
	return func(ctx context.Context, from string) *dsm.Matrix {
		return harness.Must(loadMatrix(from).Subset(ctx, dsm.Where(func(l dsm.Line) bool { return (l.Index%10 == 0) == tenth }), nil))
	}
}

func ldaRows() []harness.Row {
	row := func(name string, sweeps int) harness.Row {
		return harness.Row{
			Name:   fmt.Sprintf("lda/entries/%d/%s", ldaTopics, name),
			Inputs: []*harness.Input{ldaTraining, ldaMarket, ldaHeldOut, dictText},
			Ours: func(t *harness.Trial) {
				docs := loadMatrix(t.Inputs[0])
				var m *lda.Model
				t.Time(func() { m = harness.Must(lda.Gibbs{Topics: ldaTopics, Sweeps: sweeps}.Fit(t.Ctx, docs)) })
				harness.Save(t, "topics", mat.DenseCopyOf(m.Components()).RawMatrix().Data)
			},
			Check: checkTopics,
		}
	}
	// These sweeps are enough for the best perplexity and the best coherence of any peer.
	race := row("race", 40)
	race.Target, race.Leaner = 5, true
	race.Peers = []harness.Peer{
		{Name: "gensim LdaMulticore, 10 passes", Script: fmt.Sprint("lda.py gensim ", ldaTopics), Needs: "gensim"},
		{Name: "scikit-learn, 10 iterations", Script: fmt.Sprint("lda.py scikit-learn ", ldaTopics), Needs: "scikit-learn"},
		{Name: "text2vec WarpLDA, to 1e-3", Script: fmt.Sprint("warplda.R ", ldaTopics), Needs: "r-text2vec"},
	}
	return []harness.Row{race, row("default", 0)}
}

// checkTopics accepts a peer's topics as they are, and ours if no peer's are better in either way.
func checkTopics(t *harness.Trial) harness.Verdict {
	perplexity, npmi := scoreTopics(t, t)
	verdict := harness.Verdict{OK: perplexity >= 1, Detail: fmt.Sprintf("perplexity %.0f, NPMI %.3f", perplexity, npmi)}
	if !slices.ContainsFunc(t.Peers, func(peer *harness.Trial) bool { return peer.Name == t.Name }) {
		for _, peer := range t.Peers {
			theirPerplexity, theirNPMI := scoreTopics(t, peer)
			verdict.OK = verdict.OK && perplexity <= theirPerplexity && npmi >= theirNPMI
		}
	}
	return verdict
}

// scoreTopics judges the topics of a side and nothing else: each side gets the
// symmetric prior that suits it best. NPMI is that of ten words a topic in dictText.
func scoreTopics(t, side *harness.Trial) (perplexity, npmi float64) {
	heldOut, seen := loadMatrix(t.Inputs[2]), harness.Must(loadMatrix(t.Inputs[0]).Transpose(t.Ctx))
	_, words := heldOut.Dims()
	topics := mat.NewDense(ldaTopics, words, side.Load("topics"))
	leading, order := make([][]string, ldaTopics), make([]int, words)
	for k := range leading {
		topic := topics.RawRowView(k)
		floats.Scale(1/floats.Sum(topic), topic)
		floats.ArgsortStable(slices.Clone(topic), order)
		for rank := range 10 {
			leading[k] = append(leading[k], heldOut.ColLabels().Label(order[words-1-rank]))
		}
	}
	byWord := mat.DenseCopyOf(topics.T())
	perplexity = math.Inf(1)
	for _, alpha := range []float64{0.03, 0.1, 0.3} {
		perplexity = min(perplexity, completion(byWord, alpha, heldOut, seen))
	}
	options := eval.CoherenceOptions{Unit: corpus.ByLine}
	return perplexity, harness.Must(eval.TextCoherence(t.Ctx, leading, options, corpus.Files(t.Inputs[3]))).NPMI
}

// completion returns the perplexity of a random half of each document's tokens,
// given the mixture that plain EM finds for the other half. Seen has a row for each
// word, and those that are empty are left out.
func completion(byWord *mat.Dense, alpha float64, docs, seen *dsm.Matrix) float64 {
	random := rand.New(rand.NewPCG(1, 0))
	var logs, predicted float64
	for i := range rowCount(docs) {
		var tokens [][]float64
		docs.DoRowNonZero(i, func(_, j int, count float64) {
			if training, _ := seen.Row(j); len(training) > 0 {
				tokens = append(tokens, slices.Repeat([][]float64{byWord.RawRowView(j)}, int(count))...)
			}
		})
		random.Shuffle(len(tokens), func(a, b int) { tokens[a], tokens[b] = tokens[b], tokens[a] })
		mixture := slices.Repeat([]float64{1}, ldaTopics)
		for range 50 {
			sum := make([]float64, ldaTopics)
			for _, token := range tokens[:len(tokens)/2] {
				floats.AddScaled(sum, 1/floats.Dot(token, mixture), token)
			}
			floats.Mul(mixture, sum)
			floats.AddConst(alpha, mixture)
		}
		for _, token := range tokens[len(tokens)/2:] {
			logs, predicted = logs+math.Log(floats.Dot(token, mixture)/floats.Sum(mixture)), predicted+1
		}
	}
	return math.Exp(-logs / predicted)
}
