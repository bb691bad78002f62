// Package similarity compares, searches and combines the rows of any
// [dsm.Vectors], sparse or dense.
//
// An [Index] joins vectors and a [Measure]. It scores pairs and whole matrices,
// and finds the neighbours of a [Query]: a word, a row, a vector or a
// composition of those.
//
// Every search is exact. Fast paths only rule out rows that provably cannot be
// in the answer, and one float64 routine scores the rest. So the answer is the
// same on every path and at any worker count. Earlier rows win ties.
package similarity
