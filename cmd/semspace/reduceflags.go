package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/format"
	"github.com/semspace/semspace/lda"
	"github.com/semspace/semspace/randproj"
	"github.com/semspace/semspace/svd"
	"github.com/semspace/semspace/weighting"
)

// reduceFlags choose a factorization.
type reduceFlags struct {
	Method string        `enum:"svd,rsvd,pca,ri,nmf,plsa,lda" default:"svd" placeholder:"NAME" help:"svd (exact, the default), rsvd (randomized: faster, within about 1%), pca, ri (random indexing), nmf (non-negative factors), plsa or lda (topics)."`
	Rank   positiveInt   `placeholder:"K" help:"The number of dimensions (default 300, or fewer for a small input; 1000 for ri; 20 for nmf, plsa and lda)."`
	Share  positiveFloat `placeholder:"X" help:"Take the least rank that keeps this share of the squared norm, or of the variance, such as 0.8. --rank is then a limit."`
	Power  *float64      `placeholder:"P" help:"Make the vectors U·Σ^P (default 1, but 0.5 for the word vectors of build)."`
	Skip   uint16        `placeholder:"N" help:"Leave the first N dimensions out of the vectors."`
	Tol    positiveFloat `placeholder:"T" help:"For svd and pca: the relative residual of each triplet, down to 1e-12. For nmf and plsa: the relative gain of an iteration (default 1e-4)."`
	Seed   uint64        `placeholder:"S" help:"The seed of every random choice."`

	Oversample *uint16 `placeholder:"N" help:"For rsvd: use subspace iteration, at a fixed cost, with N more columns than the rank (default 10)."`
	Iterations *uint16 `placeholder:"N" help:"For rsvd: use subspace iteration with N power iterations (default 5). For nmf and plsa: stop after N, converged or not."`
	Whiten     bool    `help:"For pca: give the scores unit variance. To analyse correlations, add --scale standardize."`

	IndexVectors randproj.Kind `placeholder:"NAME" help:"For ri and --ri-first: ternary (default), very-sparse, achlioptas or gaussian."`
	Nonzeros     positiveInt   `placeholder:"N" help:"The nonzero elements of a ternary index vector (default √K, for K dimensions)."`
	Density      positiveFloat `placeholder:"X" help:"The share of nonzero elements in a very sparse index vector (default 2/√K)."`
	Distortion   positiveFloat `placeholder:"E" help:"For ri, in place of --rank: take enough dimensions to keep squared distances within 1 ± E."`

	NMF nmfFlags `embed:""`

	Sweeps positiveInt   `placeholder:"N" help:"For lda: the passes over the tokens (default 300)."`
	Alpha  positiveFloat `placeholder:"X" help:"For lda: the prior count of a topic in a document. By default it is learned."`
	Eta    positiveFloat `placeholder:"X" help:"For lda: the prior count of a word in a topic. By default it is learned."`

	RIFirst positiveInt `name:"ri-first" placeholder:"N" help:"Reduce to N dimensions by random indexing before the method."`
	Start   string      `placeholder:"MODEL" help:"For svd: set out from the model of a similar matrix, such as the same counts before they grew."`
	Align   string      `placeholder:"VECTORS" help:"Rotate the result to lie closest to these vectors or this model, so that the two can be compared. An SVD or PCA then takes their rank by default."`
}

func (f reduceFlags) inputs() []string { return []string{f.Start, f.Align} }

// after checks the flags and returns the reduction that follows some weighting
// steps, and those of the steps that it leaves to be done. If defaultRank is not
// nil, it chooses a missing rank from the shape of the matrix.
func (f reduceFlags) after(ctx context.Context, c *console, weights dsm.Pipeline, defaultRank func(rows, cols int) int) (_, reduction dsm.Pipeline, err error) {
	if err := f.check(ctx); err != nil {
		return nil, nil, err
	}
	m := method{reduceFlags: f, defaultRank: defaultRank}
	if f.RIFirst != 0 {
		reduction = dsm.Pipeline{f.projection(f.RIFirst)}
	} else if last := len(weights) - 1; last >= 0 && f.Method == "pca" {
		// A PCA centres and scales by itself, without filling in a sparse matrix.
		if scale, ok := weights[last].(weighting.Scale); ok && scale.Method != weighting.RMS {
			weights, m.standardize = weights[:last], scale.Method == weighting.Standardize
		}
	}
	if m.start, err = f.readStart(ctx, c); err != nil {
		return nil, nil, err
	}
	if f.Align == "" {
		return weights, append(reduction, m), nil
	}
	to, err := c.readMatrix(ctx, f.Align, format.ReadOptions{})
	if err != nil {
		return nil, nil, err
	}
	_, dims := to.Dims()
	rank := dims + int(f.Skip)
	if int(f.Rank) > rank && f.Share == 0 {
		return nil, nil, usagef("--rank %d is too high for --align, since %s has %d dimensions", f.Rank, f.Align, dims)
	}
	m.defaultRank = func(rows, cols int) int { return min(rank, rows, cols) }
	return weights, append(reduction, m, svd.Align{To: to}), nil
}

func (f reduceFlags) check(ctx context.Context) error {
	is := func(methods ...string) bool { return slices.Contains(methods, f.Method) }
	indexes := is("ri") || f.RIFirst != 0
	err := checkScope("--method "+f.Method,
		scoped{"--share", f.Share != 0, is("svd", "rsvd", "pca")}, scoped{"--ri-first", f.RIFirst != 0, !is("ri", "nmf", "plsa", "lda")},
		scoped{"--power", f.Power != nil, is("svd", "rsvd")}, scoped{"--skip", f.Skip != 0, is("svd", "rsvd")},
		scoped{"--tol", f.Tol != 0, is("svd", "pca", "nmf", "plsa")}, scoped{"--start", f.Start != "", is("svd")},
		scoped{"--oversample", f.Oversample != nil, is("rsvd")}, scoped{"--iterations", f.Iterations != nil, is("rsvd", "nmf", "plsa")},
		scoped{"--whiten", f.Whiten, is("pca")}, scoped{"--distortion", f.Distortion != 0, is("ri")},
		scoped{"--sweeps", f.Sweeps != 0, is("lda")}, scoped{"--alpha", f.Alpha != 0, is("lda")}, scoped{"--eta", f.Eta != 0, is("lda")},
		scoped{"--index-vectors", f.IndexVectors != "", indexes},
		scoped{"--nonzeros", f.Nonzeros != 0, indexes}, scoped{"--density", f.Density != 0, indexes})
	switch err = cmp.Or(err, f.checkNMF()); {
	case err != nil:
		return err
	case 0 < f.Rank && int(f.Rank) <= int(f.Skip):
		return usagef("--skip %d leaves nothing of --rank %d", f.Skip, f.Rank)
	case 0 < f.RIFirst && f.RIFirst < f.Rank:
		return usagef("--ri-first %d leaves too few dimensions for --rank %d", f.RIFirst, f.Rank)
	}
	if !is("ri") {
		f.Rank, f.Skip, f.Sweeps = 0, 0, 1 // what these allow, or cost, depends on the matrix
	}
	if f.nonNegative() {
		f.Iterations, f.NMF.Starts = new(uint16(1)), 1
	}
	return rehearse(ctx, method{reduceFlags: f}, f.projection(cmp.Or(f.RIFirst, f.Rank)))
}

func (f reduceFlags) readStart(ctx context.Context, c *console) (*svd.Model, error) {
	if f.Start == "" {
		return nil, nil
	}
	model, err := c.readModel(ctx, f.Start)
	if err != nil {
		return nil, err
	}
	start, ok := dsm.Step[*svd.Model](model)
	if !ok {
		return nil, fmt.Errorf("%s has no SVD to start from", f.Start)
	}
	return start, nil
}

// A method is the reducer that --method names.
type method struct {
	reduceFlags
	start       *svd.Model
	standardize bool
	defaultRank func(rows, cols int) int
}

func (m method) Reduce(ctx context.Context, a mat.Matrix) (dsm.Model, error) {
	rank, share, skip, tol := int(m.Rank), float64(m.Share), int(m.Skip), float64(m.Tol)
	if m.Method == "ri" {
		return m.projection(m.Rank).Reduce(ctx, a)
	}
	if m.nonNegative() {
		return m.factorization().Reduce(ctx, a)
	}
	if m.Method == "lda" {
		return lda.Gibbs{Topics: rank, Sweeps: int(m.Sweeps), Alpha: float64(m.Alpha), Eta: float64(m.Eta), Seed: m.Seed}.Reduce(ctx, a)
	}
	if rank == 0 && share == 0 && m.defaultRank != nil {
		rank = m.defaultRank(a.Dims())
	}
	switch m.Method {
	case "rsvd":
		return svd.Randomized{Rank: rank, Share: share, Power: m.Power, Skip: skip, Seed: m.Seed, Subspace: m.subspace()}.Reduce(ctx, a)
	case "pca":
		return svd.PCA{Rank: rank, Share: share, Tol: tol, Seed: m.Seed, Scale: m.standardize, Whiten: m.Whiten}.Reduce(ctx, a)
	}
	return svd.Exact{Rank: rank, Share: share, Tol: tol, Power: m.Power, Skip: skip, Seed: m.Seed, Start: m.start}.Reduce(ctx, a)
}

func (f reduceFlags) projection(dims positiveInt) randproj.Projection {
	return randproj.Projection{
		Dims: int(dims), Distortion: float64(f.Distortion), Seed: f.Seed,
		Kind: f.IndexVectors, Nonzeros: int(f.Nonzeros), Density: float64(f.Density),
	}
}

// subspace fills in a missing half of the budget as scikit-learn's TruncatedSVD does.
func (f reduceFlags) subspace() *svd.Subspace {
	if f.Oversample == nil && f.Iterations == nil {
		return nil
	}
	return &svd.Subspace{Oversample: int(*cmp.Or(f.Oversample, new(uint16(10)))), Iterations: int(*cmp.Or(f.Iterations, new(uint16(5))))}
}
