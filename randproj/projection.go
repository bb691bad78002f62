package randproj

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
)

// Kind is the distribution of the index vectors. Each kind keeps squared lengths
// and dot products on average.
type Kind string

// The kinds of index vector. The default is Ternary.
const (
	// Ternary vectors have exactly z elements of ±1/√z, one in each of z runs of
	// dimensions, and zeros elsewhere.
	Ternary Kind = "ternary"
	// VerySparse vectors have a random sign in each element with a given
	// probability, but in at least one, and are scaled to length 1.
	VerySparse Kind = "very-sparse"
	// Achlioptas vectors have +√(3/Dims) and −√(3/Dims) each with probability 1/6.
	Achlioptas Kind = "achlioptas"
	// Gaussian vectors are normal with variance 1/Dims, in 65,536 equally likely steps.
	Gaussian Kind = "gaussian"
)

const (
	defaultDims = 1000
	maxDims     = 1 << 20
	minDensity  = 1e-6
)

// A Projection is a [dsm.Reducer] that replaces each row by the sum of its cells
// times the index vectors of their columns. The zero value gives 1,000 dimensions.
//
// The default number of nonzeros follows from Dims alone, however wide
// the input is. With far fewer, rows that have only a cell or two are distorted
// by more than [MinDims] promises.
type Projection struct {
	Dims int `json:"dims"` // at most 2²⁰
	// Distortion may be given in place of Dims, which is then the [MinDims] for
	// the number of training rows.
	Distortion float64 `json:"distortion,omitempty"`

	Kind     Kind    `json:"kind"`
	Nonzeros int     `json:"nonzeros,omitempty"` // for Ternary; 0 means √Dims, rounded up
	Density  float64 `json:"density,omitempty"`  // for VerySparse, from 1e-6 to 1; 0 means 2/√Dims
	Seed     uint64  `json:"seed"`
}

// MinDims returns the Johnson–Lindenstrauss dimension ⌊4·ln n / (ε²/2 − ε³/3)⌋,
// or 1 if that is more. In so many dimensions, the squared distance between two
// of n points changes by a factor outside 1 ± ε with a probability of about 2/n²
// at most.
func MinDims(points int, distortion float64) (int, error) {
	if !(distortion > 0 && distortion < 1) {
		return 0, fmt.Errorf("randproj: the distortion is %v, but must lie between 0 and 1", distortion)
	}
	if points < 0 {
		return 0, fmt.Errorf("randproj: the number of points, %d, is negative", points)
	}
	dims := 4 * math.Log(float64(max(points, 1))) / distortion / distortion / (0.5 - distortion/3)
	if dims > maxDims {
		return 0, fmt.Errorf("randproj: a distortion of %v needs %.3g dimensions, past the limit of %d", distortion, dims, maxDims)
	}
	return max(1, int(dims)), nil
}

// Fit projects the rows of a. Nothing is learned from them.
func (p Projection) Fit(ctx context.Context, a mat.Matrix) (*Model, error) {
	rows, err := asRows(ctx, a)
	if err != nil {
		return nil, err
	}
	points, width := rows.Dims()
	if p.Dims == 0 && p.Distortion != 0 {
		if p.Dims, err = MinDims(points, p.Distortion); err != nil {
			return nil, err
		}
		p.Distortion = 0
	}
	m := &Model{width: width, columns: rows.ColLabels()}
	if m.index, err = newGenerator(p); err != nil {
		return nil, err
	}
	if m.space, err = m.index.project(ctx, rows, m.columns); err != nil {
		return nil, err
	}
	return m, nil
}

// Reduce implements [dsm.Reducer] by calling [Projection.Fit].
func (p Projection) Reduce(ctx context.Context, a mat.Matrix) (dsm.Model, error) {
	m, err := p.Fit(ctx, a)
	if err != nil {
		return nil, err
	}
	return m, nil
}

// withDefaults checks p and fills in its zero fields.
func (p Projection) withDefaults() (Projection, error) {
	p.Kind = cmp.Or(p.Kind, Ternary)
	switch {
	case p.Distortion != 0 && p.Dims != 0:
		return p, errors.New("randproj: give the dimensions or a distortion, not both")
	case p.Distortion != 0:
		return p, errors.New("randproj: a distortion needs the number of rows, which a stream does not tell: get Dims from MinDims")
	case p.Dims < 0 || p.Dims > maxDims:
		return p, fmt.Errorf("randproj: %d dimensions are out of range: there must be 1 to %d", p.Dims, maxDims)
	case p.Nonzeros != 0 && p.Kind != Ternary:
		return p, fmt.Errorf("randproj: a number of nonzeros is for the kind %s, not %s", Ternary, p.Kind)
	case p.Density != 0 && p.Kind != VerySparse:
		return p, fmt.Errorf("randproj: a density is for the kind %s, not %s", VerySparse, p.Kind)
	}
	p.Dims = cmp.Or(p.Dims, defaultDims)
	root := math.Sqrt(float64(p.Dims))
	switch p.Kind {
	case Ternary:
		if p.Nonzeros = cmp.Or(p.Nonzeros, int(math.Ceil(root))); p.Nonzeros < 0 || p.Nonzeros > p.Dims {
			return p, fmt.Errorf("randproj: %d nonzeros are out of range: there must be 1 to %d, the dimensions", p.Nonzeros, p.Dims)
		}
	case VerySparse:
		if p.Density = cmp.Or(p.Density, min(1, 2/root)); !(p.Density >= minDensity && p.Density <= 1) {
			return p, fmt.Errorf("randproj: the density is %v, but must be from %v to 1", p.Density, minDensity)
		}
	case Achlioptas, Gaussian:
	default:
		return p, fmt.Errorf("randproj: unknown kind %q: use one of %q", p.Kind, []Kind{Ternary, VerySparse, Achlioptas, Gaussian})
	}
	return p, nil
}

// mismatch names the first setting that makes the index vectors of p and q differ.
func (p Projection) mismatch(q Projection) error {
	return cmp.Or(
		differ("dimensions", p.Dims, q.Dims),
		differ("kinds", p.Kind, q.Kind),
		differ("nonzeros", p.Nonzeros, q.Nonzeros),
		differ("densities", p.Density, q.Density),
		differ("seeds", p.Seed, q.Seed),
	)
}

func differ[T comparable](what string, a, b T) error {
	if a == b {
		return nil
	}
	return fmt.Errorf("their %s differ: %v and %v", what, a, b)
}
