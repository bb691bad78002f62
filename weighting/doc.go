// Package weighting turns counts into weights, and rescales or selects the
// columns of any vectors.
//
//   - [PPMI] and [Association] score how far a count is above chance, and
//     [Downweight] curbs frequent words before that.
//   - [TFIDF], [SMART], [LogEntropy] and [BM25] weight the terms of documents.
//   - [Transform] reshapes every value, [Scale] rescales columns, and
//     [Normalize] rescales rows.
//   - [Select] keeps the best columns.
//
// Each is a [dsm.Reducer] whose zero value is a sound default; chain them with
// a [dsm.Pipeline]. Fitting gives a [Model], which freezes the statistics of the
// training rows and weights new rows by them.
//
// The first two groups need counts, so a negative cell is a [*dsm.CellError].
// The others take any values, and turn a [*dsm.Space] into another. Every other
// result is a [*dsm.Matrix].
package weighting
