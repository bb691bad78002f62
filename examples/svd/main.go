// Svd decomposes a sparse matrix for a user of gonum: no text, labels or files.
// The matrix is the Laplacian of a path of n nodes, whose singular values are
// known, so the program can print them beside its own.
//
//	go run ./examples/svd
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"math"
	"os"

	"github.com/james-bowman/sparse"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/svd"
)

func main() {
	log.SetFlags(0)
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer) error {
	const n, rank = 500, 4
	cells := sparse.NewDOK(n, n)
	for i := range n - 1 {
		cells.Set(i, i, cells.At(i, i)+1)
		cells.Set(i+1, i+1, 1)
		cells.Set(i, i+1, -1)
		cells.Set(i+1, i, -1)
	}
	a := cells.ToCSR() // any mat.Matrix will do, and a sparse one stays sparse

	model, err := svd.Exact{Rank: rank, Tol: 1e-10}.Fit(ctx, a)
	if err != nil {
		return err
	}
	for i, value := range model.Values() {
		fmt.Fprintf(out, "σ%d = %.9f, in theory %.9f\n", i+1, value, 2+2*math.Cos(float64(i+1)*math.Pi/n))
	}

	// The factors are gonum matrices.
	var left, right mat.Dense
	left.Mul(a, model.V())
	right.Mul(model.U(), model.Sigma())
	fmt.Fprintln(out, "A·V = U·Σ:", mat.EqualApprox(&left, &right, 1e-9))
	return nil
}
