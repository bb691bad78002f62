package lda

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/semspace/semspace/internal/kernel"
)

// A young chain can put two subjects in one topic and spread a third over two, and
// it seldom gets out again. That shows early, in its likelihood. So a fit that is
// quick anyway tries a few short chains first, and goes on with the best.
const (
	pilots = 6
	// A pilot takes one in pilotShare of the sweeps.
	pilotShare = 10
	// maxPilotWork bounds the tokens times the topics of a fit that has pilots.
	maxPilotWork = 1 << 25
)

// begin gives the tokens their first topics, and returns the sweeps that they have had.
func (s *sampler) begin(ctx context.Context) (sweeps int, err error) {
	sweeps = s.options.Sweeps / pilotShare
	if founded := s.evidence.docs > 0; founded || sweeps == 0 || len(s.tokens.Topics) > maxPilotWork/s.options.Topics {
		return 0, s.sweep(ctx, s.scatter)
	}
	best, highest := slices.Clone(s.tokens.Topics), math.Inf(-1)
	for range pilots {
		err = s.sweep(ctx, s.scatter)
		for done := 0; done < sweeps && err == nil; done++ {
			err = s.sweep(ctx, func(w *worker, b *block, random *rand.PCG) { s.sample(w, b, random, 0) })
		}
		if err != nil {
			return 0, err
		}
		if likelihood := s.logLikelihood(); likelihood > highest {
			highest = likelihood
			copy(best, s.tokens.Topics)
		}
		clear(s.docCounts.cells)
		clear(s.wordCounts.cells)
		clear(s.sizes)
	}
	copy(s.tokens.Topics, best)
	return sweeps, s.sweep(ctx, func(w *worker, b *block, _ *rand.PCG) { w.count(b) })
}

// logLikelihood returns ln P(words, topics) under the priors, but for a constant.
// The priors must be the same for all topics.
func (s *sampler) logLikelihood() float64 {
	e := s.evidence
	sum := logRising(s.docCounts.cells, e.alpha[0]) + logRising(s.wordCounts.cells, e.eta)
	return sum - logRising(s.sizes, s.words*e.eta)
}

// logRising returns Σ ln Γ(count + prior) − ln Γ(prior).
func logRising[T kernel.Float](counts []T, prior float64) (sum float64) {
	base, _ := math.Lgamma(prior)
	for _, count := range counts {
		if count > 0 {
			whole, _ := math.Lgamma(float64(count) + prior)
			sum += whole - base
		}
	}
	return sum
}
