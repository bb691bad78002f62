package lda

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
)

// Gibbs is a [dsm.Reducer] that fits topics by collapsed Gibbs sampling (Griffiths
// and Steyvers, 2004). It learns both priors unless they are given. The topics are
// the mean over the later sweeps, and come in order of falling size. A small fit
// tries several short chains, and goes on with the likeliest.
//
// Cells are counts. They need not be whole, but must not be negative. Besides the
// matrix, a fit needs 14 bytes a token and 4 bytes × Topics × (rows + 2 × columns).
type Gibbs struct {
	// Topics is the number of topics, at most 10,000. The default is 20.
	Topics int
	// Sweeps is the number of passes over the tokens. A sampler has no tolerance to
	// reach: more sweeps give slowly better topics. The default is 300.
	Sweeps int
	// Alpha, from 1e-6 to 1e6, fixes the prior count of each topic in a document.
	// By default a value is learned for each topic.
	Alpha float64
	// Eta, in the same range, fixes the prior count of each word in a topic. By
	// default it is learned.
	Eta float64
	// Seed chooses the random draws. Another seed gives other topics of like quality.
	Seed uint64
}

const (
	defaultTopics, maxTopics = 20, 10_000
	defaultSweeps            = 300
	minPrior, maxPrior       = 1e-6, 1e6
	// maxCount keeps the odds of a topic within the range of float32.
	maxCount = 1e12
	// maxTable bounds the rows or columns times the topics, at 32 GiB of counts.
	maxTable = 1 << 33
)

var errEmpty = errors.New("lda: there is nothing to fit: no cell holds a count")

// Reduce implements [dsm.Reducer] by calling [Gibbs.Fit].
func (g Gibbs) Reduce(ctx context.Context, a mat.Matrix) (dsm.Model, error) {
	m, err := g.Fit(ctx, a)
	if err != nil {
		return nil, err
	}
	return m, nil
}

// Fit finds the topics of the rows of a, and then projects those rows.
func (g Gibbs) Fit(ctx context.Context, a mat.Matrix) (*Model, error) {
	g, err := g.complete(defaultSweeps)
	if err != nil {
		return nil, err
	}
	docs, err := asCounts(ctx, a)
	if err != nil {
		return nil, err
	}
	if docs.NNZ() == 0 {
		return nil, errEmpty
	}
	e := g.newEvidence()
	if err := e.absorb(ctx, docs, g); err != nil {
		return nil, err
	}
	e.sortTopics()
	m := e.model(docs.ColLabels(), g)
	if m.vectors, err = m.mixtures(ctx, docs); err != nil {
		return nil, err
	}
	return m, nil
}

// complete fills in the defaults and checks the options.
func (g Gibbs) complete(sweeps int) (Gibbs, error) {
	g.Topics, g.Sweeps = cmp.Or(g.Topics, defaultTopics), cmp.Or(g.Sweeps, sweeps)
	switch {
	case g.Topics < 1 || g.Topics > maxTopics:
		return g, fmt.Errorf("lda: the number of topics is %d, but must be from 1 to %d", g.Topics, maxTopics)
	case g.Sweeps < 1:
		return g, fmt.Errorf("lda: the number of sweeps is %d, but must be positive", g.Sweeps)
	}
	return g, cmp.Or(checkPrior("alpha", cmp.Or(g.Alpha, 1)), checkPrior("eta", cmp.Or(g.Eta, 1)))
}

func checkPrior(name string, prior float64) error {
	if prior >= minPrior && prior <= maxPrior {
		return nil
	}
	return fmt.Errorf("lda: %s is %v, but must be from %g to %g", name, prior, minPrior, maxPrior)
}

func checkTable(lines, topics int, side string) error {
	if int64(lines)*int64(topics) <= maxTable {
		return nil
	}
	return fmt.Errorf("lda: %d %s × %d topics is more than the limit of %d", lines, side, topics, int64(maxTable))
}

// asCounts returns a in sparse form, if all its cells can be counts.
func asCounts(ctx context.Context, a mat.Matrix) (*dsm.Matrix, error) {
	m, err := dsm.AsMatrix(ctx, a)
	if err != nil {
		return nil, err
	}
	offsets, columns, values := m.Raw()
	c := slices.IndexFunc(values, func(v float64) bool { return v < 0 || v > maxCount })
	if c < 0 {
		return m, nil
	}
	reason := "counts cannot be negative"
	if values[c] > 0 {
		reason = fmt.Sprintf("counts must be at most %g", maxCount)
	}
	next, _ := slices.BinarySearch(offsets, c+1)
	return nil, fmt.Errorf("lda: %w", dsm.NewCellError(m, next-1, int(columns[c]), values[c], reason))
}
