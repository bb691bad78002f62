package lda

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"

	"github.com/semspace/semspace/internal/parallel"
)

// Learning starts from these values, and leans towards them with the weight of
// about one observation, which keeps the priors of a tiny corpus within reason.
const firstAlpha, firstEta = 0.1, 0.1

// priorSteps is the number of steps that the priors take between two sweeps.
const priorSteps = 5

// learnPriors moves the priors that are not fixed towards those that make the
// present counts most likely, by the fixed-point iteration of Minka (2000).
func (s *sampler) learnPriors(ctx context.Context) error {
	e := s.evidence
	if s.options.Alpha == 0 {
		counts, err := s.tally(ctx, s.docCounts, nil)
		if err != nil {
			return err
		}
		for range priorSteps {
			whole := s.lengths.gain(floats.Sum(e.alpha))
			for k, alpha := range e.alpha {
				e.alpha[k] = step(alpha, counts[k].gain(alpha), whole, firstAlpha)
			}
		}
	}
	if s.options.Eta == 0 {
		counts, err := s.tally(ctx, s.wordCounts, e.seen)
		if err != nil {
			return err
		}
		var all, sizes frequencies
		for k, size := range s.sizes {
			all, sizes = append(all, counts[k]...), append(sizes, frequency{max(0, size), 1})
		}
		all = all.merged()
		for range priorSteps {
			e.eta = step(e.eta, all.gain(e.eta), s.words*sizes.gain(s.words*e.eta), firstEta)
		}
	}
	return nil
}

func step(prior, part, whole, first float64) float64 {
	return min(maxPrior, max(minPrior, (prior*part+1)/(whole+1/first)))
}

// A frequency tells how many times a count occurs.
type frequency struct{ count, times float64 }

type frequencies []frequency

// gain returns Σ ψ(count + prior) − ψ(prior). A count below 1, such as an expected
// one from an earlier minibatch, stands for the chance of a whole token.
func (f frequencies) gain(prior float64) (sum float64) {
	base := mathext.Digamma(prior)
	for _, x := range f {
		sum += x.times * min(1, x.count) * (mathext.Digamma(max(1, x.count)+prior) - base)
	}
	return sum
}

// merged returns f with one entry for each bin in use.
func (f frequencies) merged() (merged frequencies) {
	var times [bins]float64
	for _, x := range f {
		times[binOf(float32(x.count))] += x.times
	}
	for bin := 1; bin < bins; bin++ {
		if times[bin] > 0 {
			merged = append(merged, frequency{countOf(bin), times[bin]})
		}
	}
	return merged
}

// Counts are binned by their five leading bits, so whole numbers up to 32 stay
// exact. Bin 0 takes all up to 2⁻⁸, which stand for zero.
const (
	binShift = 19
	firstBin = (127 - 8) << (23 - binShift)
	bins     = 48 << (23 - binShift)
)

func binOf(count float32) int {
	return min(bins-1, max(0, int(int32(math.Float32bits(count)+1<<(binShift-1))>>binShift)-firstBin))
}

func countOf(bin int) float64 { return float64(math.Float32frombits(uint32(bin+firstBin) << binShift)) }

// A histogram tells, for each bin and then each topic, how many counts fall there.
type histogram []int32

// tally returns the frequencies of the counts of each topic, in the rows that are
// used, or in all if that is nil.
func (s *sampler) tally(ctx context.Context, t table, used []bool) ([]frequencies, error) {
	err := parallel.Range(ctx, t.rows(), 1+1<<16/t.width, func(worker, lo, hi int) error {
		if s.tallies[worker] == nil {
			s.tallies[worker] = make(histogram, bins*t.topics)
		}
		times := s.tallies[worker]
		for i := lo; i < hi; i++ {
			if used != nil && !used[i] {
				continue
			}
			for k, count := range t.row(i) {
				if count > 0 {
					times[binOf(count)*t.topics+k]++
				}
			}
		}
		return nil
	})
	counts := make([]frequencies, t.topics)
	for _, times := range s.tallies {
		for i, n := range times {
			if n > 0 {
				bin, k := i/t.topics, i%t.topics
				counts[k] = append(counts[k], frequency{countOf(bin), float64(n)})
			}
		}
		clear(times)
	}
	for k := range counts {
		counts[k] = counts[k].merged()
	}
	return counts, err
}
