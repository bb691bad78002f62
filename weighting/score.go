package weighting

import (
	"maps"
	"math"
	"slices"
)

// A Cell is a count together with the frequencies that it is judged by.
type Cell struct {
	O float64 // the observed count
	// E is the count expected by chance, R·C/N, after any smoothing and shift. It
	// is positive, and exactly O if the two differ by no more than rounding.
	E float64
	R float64 // the marginal frequency of the row
	C float64 // the marginal frequency of the column
	N float64 // the sample size
}

// A Score names a built-in measure of association. Logarithms are natural, and
// a score that tests O against E has the sign of O − E.
type Score string

// The scores of [Association].
const (
	// PMI is pointwise mutual information, ln(O/E). An empty cell stays 0.
	PMI Score = "pmi"
	// LocalMI is O·ln(O/E), which favours frequent pairs.
	LocalMI Score = "local-mi"
	// SimpleLL is simple log-likelihood, 2·(O·ln(O/E) − (O − E)).
	SimpleLL Score = "simple-ll"
	// G2 is the log-likelihood ratio of the cell's 2 × 2 contingency table.
	G2 Score = "g2"
	// TScore is (O − E)/√O. Its signed form divides by √(O + 1) in every cell.
	TScore Score = "t-score"
	// ZScore is (O − E)/√E.
	ZScore Score = "z-score"
	// ChiSquared is Pearson's χ² of the cell's 2 × 2 contingency table.
	ChiSquared Score = "chi2"
	// ChiSquaredYates is χ² with ½ taken off |O − E|, but never more than all of it.
	ChiSquaredYates Score = "chi2-yates"
	// Dice is 2·O/(R + C).
	Dice Score = "dice"
	// Ratio is O/E.
	Ratio Score = "ratio"
)

// Scores returns the built-in scores in alphabetical order.
func Scores() []Score { return slices.Sorted(maps.Keys(measures)) }

// A measure is the formula of a score and what may be assumed about it.
type measure struct {
	value    func(Cell) float64
	tests    bool // it has the sign of O − E
	fills    bool // it is nonzero in empty cells
	ignoresE bool // it reads the marginals, so smoothing and shifting E mean nothing
}

var measures = map[Score]measure{
	PMI:             {value: pmi, tests: true},
	LocalMI:         {value: func(c Cell) float64 { return c.O * pmi(c) }, tests: true},
	SimpleLL:        {value: simpleLL, tests: true, fills: true},
	G2:              {value: g2, tests: true, fills: true, ignoresE: true},
	TScore:          {value: func(c Cell) float64 { return (c.O - c.E) / math.Sqrt(c.O) }, tests: true, fills: true},
	ZScore:          {value: func(c Cell) float64 { return (c.O - c.E) / math.Sqrt(c.E) }, tests: true, fills: true},
	ChiSquared:      {value: func(c Cell) float64 { return chiSquared(c, 0) }, tests: true, fills: true, ignoresE: true},
	ChiSquaredYates: {value: func(c Cell) float64 { return chiSquared(c, 0.5) }, tests: true, fills: true, ignoresE: true},
	Dice:            {value: func(c Cell) float64 { return c.O / (c.R/2 + c.C/2) }, ignoresE: true},
	Ratio:           {value: func(c Cell) float64 { return c.O / c.E }},
}

func pmi(c Cell) float64 { return math.Log(c.O / c.E) }

func signedTScore(c Cell) float64 { return (c.O - c.E) / math.Sqrt(c.O+1) }

func simpleLL(c Cell) float64 { return math.Copysign(deviance(c.E, c.O-c.E), c.O-c.E) }

// deviance is 2·(o·ln(o/e) − (o − e)) for o = e + excess. Taking the excess, not
// o, keeps it accurate in the large cells of a table, where o is very near e.
func deviance(e, excess float64) float64 {
	switch ratio := excess / e; {
	case e <= 0:
		return 0
	case ratio <= -1:
		return 2 * e
	default:
		return 2 * ((e+excess)*log1p(ratio) - excess)
	}
}

func g2(c Cell) float64 {
	c = c.possible()
	excess, otherRows, otherCols := c.O-c.E, c.N-c.R, (c.N-c.C)/c.N
	sum := deviance(c.E, excess) + deviance(c.R*otherCols, -excess) +
		deviance(otherRows*(c.C/c.N), -excess) + deviance(otherRows*otherCols, excess)
	return math.Copysign(sum, excess)
}

func chiSquared(c Cell, correction float64) float64 {
	c = c.possible()
	gap, variance := math.Abs(c.O-c.E)-correction, c.E*((c.N-c.R)/c.N)*((c.N-c.C)/c.N)
	if gap <= 0 || variance <= 0 {
		return 0
	}
	return math.Copysign(gap*(gap/variance), c.O-c.E)
}

// possible makes sure that no cell of the contingency table is negative. If one
// would be, the row cannot be part of the sample, as when a new row outweighs
// the training rows, and so it is added to it. That keeps the sign of O − E.
func (c Cell) possible() Cell {
	if min(c.R-c.O, c.C-c.O, c.N-c.C-(c.R-c.O)) >= -rounding*c.N {
		return c
	}
	c.R = max(c.R, c.O)
	c.C, c.N = c.C+c.O, max(c.N, c.C)+c.R
	c.E = settle(c.O, c.R*(c.C/c.N))
	return c
}

// rounding is the relative gap between O and E that summing marginals can open.
// It would take a count of 10²⁰ for a real gap this small to be significant.
const rounding = 1e-10

// settle returns o if e differs from it only by rounding, and otherwise e. Noise
// left in a row that has no associations would grow to full size when normalised.
func settle(o, e float64) float64 {
	if math.Abs(o-e) <= rounding*o {
		return o
	}
	return e
}
