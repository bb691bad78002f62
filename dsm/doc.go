// Package dsm defines the types that every part of semspace shares.
//
// Data is a set of labelled row [Vectors]: a sparse [Matrix] of counts or
// weights, or a dense [Space] of embeddings. Both are gonum matrices. A
// [Builder] assembles a Matrix from labelled cells, and [AsMatrix] converts any
// other matrix. [Matrix.Subset], [Matrix.Prune], [Add], [StackRows] and [Product]
// cut and combine matrices by label.
//
// Every step from one set of vectors to another is a [Reducer], whether it
// weights, selects or factorizes. It returns a [Model], which holds the reduced
// rows and projects new ones. A [Pipeline] chains reducers and is one itself.
//
// Long calls take a context, which cancels them and carries their worker limit
// ([WithWorkers]) and progress callback ([WithProgress]).
package dsm
