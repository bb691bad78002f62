package dsm

import (
	"context"

	"gonum.org/v1/gonum/mat"
)

// Vectors is a set of labelled row vectors: a sparse [*Matrix] or a dense [*Space].
type Vectors interface {
	mat.Matrix
	// RowLabels returns the labels of the rows, or nil if they have none.
	RowLabels() *Vocab
	// ColLabels returns the labels of the columns, or nil if they have none.
	ColLabels() *Vocab
}

// A Reducer learns from the rows of a matrix how to turn rows into vectors.
// Weightings, feature selection and factorizations are all reducers.
//
// A reducer leaves its input unchanged, gives the same bits for the same input
// and seed at any worker count, and stops soon after its context is done. Bad
// options and bad input are errors, and so is an iteration that misses its
// tolerance. Package dsmtest checks all of this for any implementation.
type Reducer interface {
	// Reduce fits a model to the rows of a.
	Reduce(ctx context.Context, a mat.Matrix) (Model, error)
}

// A Model is what a [Reducer] has learned. It is safe for concurrent use.
type Model interface {
	// Vectors returns the training rows, reduced.
	Vectors() Vectors
	// Project places new rows in the same space. Columns are matched as
	// [MatchColumns] does. A model that cannot project returns an error that
	// wraps [errors.ErrUnsupported].
	Project(ctx context.Context, rows mat.Matrix) (Vectors, error)
}

// A Trimmer is a [Model] that can let go of its training vectors. A [Pipeline]
// trims every step but the last, so that it does not hold each stage's output.
type Trimmer interface {
	Model
	// Trim returns a model of the same type that projects as this one does, and
	// whose Vectors method returns nil.
	Trim() Model
}
