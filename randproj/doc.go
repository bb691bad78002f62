// Package randproj reduces rows by multiplying them with a random matrix, which
// keeps their distances to within a small distortion.
//
// That matrix has one row, the index vector, for each column of the input. An
// index vector is a fixed function of the options and the column's label, the
// same on every platform and in every release. So it is never stored, a model
// accepts columns that it has not seen, and models built apart can be summed
// with [Add].
//
// A [Projection] reduces a matrix. An [Indexer] builds the same vectors straight
// from a stream of words, without counting them first.
package randproj
