package chart

import (
	"context"
	"math"
	"math/cmplx"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"
)

// minimizeStress sets the places of the points so that Σ (distance − d)²/d is
// small, where d is (1 − cosine)² as a share of its largest value. In many dimensions
// most pairs are about equally far apart, and the square brings out those that are not.
//
// As in Zheng, Pawar and Goodman's "Graph drawing by
// stochastic gradient descent", it moves one pair at a time towards its distance,
// by steps that shrink. The widest direction ends up horizontal.
func minimizeStress(ctx context.Context, points []Point, cosines *mat.Dense) error {
	const (
		shortest  = 0.02 // keeps equal vectors apart, and their weight finite
		firstStep = 1    // moves even the most distant pair all the way
		lastStep  = 1e-4
	)
	n, random := len(points), rand.New(rand.NewPCG(1, 1))
	places := make([]complex128, n)
	for i := range places {
		places[i] = complex(random.Float64(), random.Float64())
	}
	widest := max(1-mat.Min(cosines), 1e-12)
	sweeps := min(max(30, 4_000_000/(n*n)), 400)
	for sweep := range sweeps {
		if err := ctx.Err(); err != nil {
			return err
		}
		step := firstStep * math.Pow(lastStep/firstStep, float64(sweep)/float64(sweeps-1))
		order := random.Perm(n)
		for k, i := range order {
			row := cosines.RawRowView(i)
			for _, j := range order[:k] {
				share := (1 - row[j]) / widest
				d, gap := max(share*share, shortest), places[i]-places[j]
				length := math.Sqrt(real(gap)*real(gap)+imag(gap)*imag(gap)) + 1e-12
				move := gap * complex(min(step/d, 1)*(length-d)/(2*length), 0)
				places[i], places[j] = places[i]-move, places[j]+move
			}
		}
	}
	var sum, squares complex128
	for _, z := range places {
		sum, squares = sum+z, squares+z*z
	}
	mean := sum / complex(float64(n), 0)
	turn := cmplx.Rect(1, -cmplx.Phase(squares-sum*mean)/2) // the phase of Σ (z − mean)² is twice that of the principal axis
	for i, z := range places {
		z = (z - mean) * turn
		points[i].X, points[i].Y = real(z), imag(z)
	}
	return nil
}
