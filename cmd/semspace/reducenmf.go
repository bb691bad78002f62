package main

import (
	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/nmf"
)

// nmfFlags are the options of --method nmf and plsa.
type nmfFlags struct {
	Loss          *string       `enum:"frobenius,kl" placeholder:"NAME" help:"For nmf: frobenius (the squared error, the default) or kl (the Kullback–Leibler divergence, for counts)."`
	Init          *string       `enum:"nndsvd,random" placeholder:"NAME" help:"For nmf and plsa: start from nndsvd or random factors (default random for the frobenius loss, else nndsvd)."`
	Starts        positiveInt   `placeholder:"N" help:"For nmf and plsa: fit N times and keep the best."`
	MaxIterations positiveInt   `placeholder:"N" help:"For nmf and plsa: fail if N iterations do not reach the tolerance (default 5000)."`
	L1            positiveFloat `name:"l1" placeholder:"X" help:"For the frobenius loss: a penalty that makes the factors sparser."`
	L2            positiveFloat `name:"l2" placeholder:"X" help:"For the frobenius loss: a penalty that makes the factors smaller."`
	Missing       bool          `help:"For the frobenius loss: take cells that are zero as unknown, as in ratings."`
}

func (f reduceFlags) nonNegative() bool { return f.Method == "nmf" || f.Method == "plsa" }

// divergence reports whether the method minimises the Kullback–Leibler divergence.
func (f reduceFlags) divergence() bool {
	return f.Method == "plsa" || f.NMF.Loss != nil && *f.NMF.Loss == "kl"
}

func (f reduceFlags) checkNMF() error {
	n, choice := f.NMF, "--method "+f.Method
	fits, squares := f.nonNegative(), f.Method == "nmf" && !f.divergence()
	if f.Method == "nmf" && !squares {
		choice = "--loss kl"
	}
	switch stops := fits && f.Iterations != nil; {
	case stops && *f.Iterations == 0:
		return usagef("--iterations must be at least 1 for --method %s", f.Method)
	case stops && n.MaxIterations != 0:
		return usagef("--iterations stops a fit and --max-iterations fails it, so give only one")
	}
	return checkScope(choice,
		scoped{"--loss", n.Loss != nil, f.Method == "nmf"}, scoped{"--init", n.Init != nil, fits},
		scoped{"--starts", n.Starts != 0, fits}, scoped{"--max-iterations", n.MaxIterations != 0, fits},
		scoped{"--l1", n.L1 != 0, squares}, scoped{"--l2", n.L2 != 0, squares}, scoped{"--missing", n.Missing, squares})
}

// factorization returns the reducer of --method nmf or plsa.
func (f reduceFlags) factorization() dsm.Reducer {
	n := f.NMF
	o := nmf.KL{Rank: int(f.Rank), Starts: int(n.Starts), Seed: f.Seed, Tol: float64(f.Tol), MaxIterations: int(n.MaxIterations)}
	if n.Init != nil {
		o.Init = map[string]nmf.Init{"nndsvd": nmf.NNDSVD, "random": nmf.Random}[*n.Init]
	}
	if f.Iterations != nil {
		o.MaxIterations = int(*f.Iterations)
		o.Stop = func(iteration int, _ float64) bool { return iteration >= int(*f.Iterations) }
	}
	switch {
	case f.Method == "plsa":
		return nmf.PLSA(o)
	case f.divergence():
		return o
	}
	return nmf.Frobenius{
		Rank: o.Rank, Init: o.Init, Starts: o.Starts, Seed: o.Seed, Tol: o.Tol, MaxIterations: o.MaxIterations, Stop: o.Stop,
		L1: float64(n.L1), L2: float64(n.L2), Missing: n.Missing,
	}
}

// An iterated model is one of package nmf.
type iterated interface {
	dsm.Model
	Loss() float64
	Losses() []float64
	Converged() bool
}

// reportLoss tells where an NMF ended. That it ended early is told even under --quiet.
func (f reduceFlags) reportLoss(c *console, model dsm.Model) {
	m, ok := dsm.Step[iterated](model)
	if !ok {
		return
	}
	name := "relative error"
	if f.divergence() {
		name = "divergence per count"
	}
	if !m.Converged() {
		c.warn("not converged: the %s is %.5g after %d iterations", name, m.Loss(), len(m.Losses()))
	} else if !c.quiet {
		c.warn("the %s is %.5g after %d iterations", name, m.Loss(), len(m.Losses()))
	}
}
