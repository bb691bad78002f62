package lda

import (
	"context"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/kernel"
	"github.com/semspace/semspace/internal/mem"
	"github.com/semspace/semspace/internal/parallel"
)

// A sampler is the state of a Markov chain that gives every token a topic. A sweep
// draws each token's topic anew, given all the others:
//
//	P(k) ∝ (tokens of its document in k + αₖ) · (tokens of its word in k + η) / (tokens in k + words·η).
//
// The later sweeps add these probabilities, not the draws, to the evidence, which
// takes most of the noise out of the topics (Papanikolaou et al., 2017).
//
// Blocks that run at once see each other's changes to the sizes of the topics only
// when all have ended. Each block has its own random numbers, so nothing depends
// on which worker takes it.
type sampler struct {
	*grid
	options  Gibbs
	evidence *evidence
	words    float64     // the size of the vocabulary
	lengths  frequencies // of the documents

	docCounts, wordCounts table     // wordCounts and sizes include the earlier evidence
	sizes                 []float64 // the tokens in each topic
	changes               [][]float64
	random                []rand.PCG // for each block
	workers               []*worker
	tallies               []histogram // for each worker
}

// A worker is the scratch space of one goroutine.
type worker struct {
	*kernel.Drawer
	change []float64               // to the size of each topic
	runs   table                   // for each stream, the probabilities of its run of one word
	words  [kernel.DrawBatch]int32 // that word
}

func newSampler(ctx context.Context, e *evidence, docs *dsm.Matrix, g Gibbs) (*sampler, error) {
	tokens, err := newGrid(ctx, docs)
	if err != nil {
		return nil, err
	}
	rows, cols := docs.Dims()
	s := &sampler{
		grid: tokens, options: g, evidence: e, words: e.words(),
		docCounts: newTable(rows, g.Topics), wordCounts: newTable(cols, g.Topics), sizes: slices.Clone(e.sizes),
		random: make([]rand.PCG, len(tokens.blocks)), workers: make([]*worker, parallel.Workers(ctx)),
		tallies: make([]histogram, parallel.Workers(ctx)),
	}
	if e.docs > 0 {
		copy(s.wordCounts.cells, e.counts.cells)
	}
	for i := range rows {
		_, counts := docs.Row(i)
		s.lengths = append(s.lengths, frequency{floats.Sum(counts), 1})
	}
	s.lengths = s.lengths.merged()
	seeds := rand.NewPCG(g.Seed, math.Float64bits(e.docs))
	for i := range s.random {
		s.random[i].Seed(seeds.Uint64(), seeds.Uint64())
	}
	for range s.parts {
		s.changes = append(s.changes, make([]float64, g.Topics))
	}
	return s, nil
}

// release gives back the memory that the model does not need.
func (s *sampler) release() {
	for _, cells := range [][]float32{s.docCounts.cells, s.wordCounts.cells, s.tokens.Weights} {
		mem.Release(cells)
	}
	mem.Release(s.tokens.Docs)
	mem.Release(s.tokens.Words)
}

// run spends the first third of the sweeps under the first priors, which are wide
// and so let words move freely between the young topics. Then it learns the priors,
// and in the last third it also records. Sweeps that follow each other are much
// alike, so it does both only every few sweeps.
func (s *sampler) run(ctx context.Context) error {
	sweeps := s.options.Sweeps
	learnFrom, learnEvery := max(10, sweeps/3), max(3, sweeps/30)
	recordEvery := max(1, min(4, sweeps/15))
	records := max(1, sweeps/3/recordEvery)
	begun, err := s.begin(ctx)
	if err != nil {
		return err
	}
	for done := begun; done < sweeps; done++ {
		if done >= learnFrom && done%learnEvery == 0 {
			if err := s.learnPriors(ctx); err != nil {
				return err
			}
		}
		var share float32
		if left := sweeps - 1 - done; left%recordEvery == 0 && left/recordEvery < records {
			share = 1 / float32(records)
		}
		if err := s.sweep(ctx, func(w *worker, b *block, random *rand.PCG) { s.sample(w, b, random, share) }); err != nil {
			return err
		}
		dsm.Report(ctx, dsm.Progress{Stage: "lda", Done: int64(done + 1), Total: int64(sweeps)})
	}
	return nil
}

// sweep visits every block, one diagonal at a time.
func (s *sampler) sweep(ctx context.Context, visit func(*worker, *block, *rand.PCG)) error {
	alpha := padded(s.evidence.alpha)
	for diagonal := range s.parts {
		err := parallel.For(ctx, s.parts, func(worker, part int) error {
			w, i := s.worker(worker), part*s.parts+(part+diagonal)%s.parts
			w.Alpha, w.Eta = alpha, float32(s.evidence.eta)
			clear(w.change)
			random := s.random[i] // a copy, for its neighbours share its cache line
			visit(w, &s.blocks[i], &random)
			s.random[i] = random
			copy(s.changes[part], w.change)
			return nil
		})
		if err != nil {
			return err
		}
		for _, change := range s.changes {
			floats.Add(s.sizes, change)
		}
	}
	return nil
}

func (s *sampler) worker(i int) *worker {
	if s.workers[i] == nil {
		width := s.docCounts.width
		w := &worker{Drawer: kernel.NewDrawer(width), change: mem.Make[float64](width)[:len(s.sizes)], runs: newTable(kernel.DrawBatch, len(s.sizes))}
		w.DocCounts, w.WordCounts = s.docCounts.cells, s.wordCounts.cells
		s.workers[i] = w
	}
	return s.workers[i]
}

// scatter gives the tokens of a block topics at random.
func (s *sampler) scatter(w *worker, b *block, random *rand.PCG) {
	for t := range b.Topics {
		b.Topics[t] = uint16(random.Uint64() >> 32 * uint64(len(w.change)) >> 32)
	}
	w.count(b)
}

// count adds the tokens of a block to the counts of their topics.
func (w *worker) count(b *block) {
	width := len(w.Scale)
	for t, weight := range b.Weights {
		k := int(b.Topics[t])
		w.DocCounts[int(b.Docs[t])*width+k] += weight
		w.WordCounts[int(b.Words[t])*width+k] += weight
		w.change[k] += float64(weight)
	}
}

// turnsPerScale is the number of turns after which a block looks at the sizes of the topics again.
const turnsPerScale = 32

// sample draws new topics for the tokens of a block, and adds a share of their
// probabilities to the evidence.
func (s *sampler) sample(w *worker, b *block, random *rand.PCG, share float32) {
	prior := s.words * s.evidence.eta
	for first, turn := 0, 0; first < len(b.Docs); first, turn = first+b.streams, turn+1 {
		if turn%turnsPerScale == 0 {
			for k, size := range s.sizes {
				w.Scale[k] = float32(1 / (max(0, size+w.change[k]) + prior))
			}
		}
		n := min(b.streams, len(b.Docs)-first)
		for i := 0; i < n; i += 2 {
			both := random.Uint64()
			w.Uniform[i], w.Uniform[i+1] = float32(int32(both>>40))*0x1p-24, float32(int32(both&(1<<24-1)))*0x1p-24
		}
		w.Draw(&b.Tokens, first, n)
		if share > 0 {
			s.record(w, b, first, n, share)
		}
		w.move(b, first, n)
	}
	if share > 0 && len(b.Docs) > 0 {
		for stream := range min(b.streams, len(b.Docs)) {
			s.endRun(w, stream)
		}
	}
}

// move takes the n tokens from first on to the topics drawn for them.
func (w *worker) move(b *block, first, n int) {
	docs, words, topics, weights := b.Docs[first:][:n], b.Words[first:][:n], b.Topics[first:][:n], b.Weights[first:][:n]
	width, change, docCounts, wordCounts := len(w.Scale), w.change, w.DocCounts, w.WordCounts
	var moving uint32 // a set, since whether a token moves is a branch that no processor can predict
	for i, drawn := range w.Drawn[:n] {
		differs := uint32(-(drawn ^ int32(topics[i]))) >> 31
		moving |= differs << (i & 31)
	}
	for ; moving != 0; moving &= moving - 1 {
		i := bits.TrailingZeros32(moving)
		from, to, weight := int(topics[i]), min(int(w.Drawn[i]), len(change)-1), weights[i]
		doc, word := int(docs[i])*width, int(words[i])*width
		topics[i] = uint16(to)
		docCounts[doc+from] -= weight
		wordCounts[word+from] -= weight
		change[from] -= float64(weight)
		docCounts[doc+to] += weight
		wordCounts[word+to] += weight
		change[to] += float64(weight)
	}
}

// record adds up the probabilities of each run of one word before they reach the
// evidence, where those of a single token would be lost beside a large count.
func (s *sampler) record(w *worker, b *block, first, n int, share float32) {
	k, width := kernel.For[float32](), w.runs.width
	for i, word := range b.Words[first:][:n] {
		if first > 0 && word != w.words[i] {
			s.endRun(w, i)
		}
		w.words[i] = word
		k.Axpy(share*b.Weights[first+i]/w.Totals[i], w.Odds[i*width:][:width], w.runs.cells[i*width:])
	}
}

func (s *sampler) endRun(w *worker, stream int) {
	width := w.runs.width
	run := w.runs.cells[stream*width:][:width]
	kernel.For[float32]().Axpy(1, run, s.evidence.counts.cells[int(w.words[stream])*width:])
	clear(run)
}
