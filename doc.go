// Package semspace is the short way from text to a vector space.
//
// [Build] counts a corpus, weights the counts and reduces them by an exact SVD:
//
//	model, err := semspace.Build(ctx, semspace.Options{}, corpus.Files("books"))
//	near, err := model.Neighbors(ctx, "whale", 10)
//
// A [Model] holds every step from the tokenizer on, so after [Model.Save] and
// [Load] it still turns new text into vectors, with [Model.Embed].
//
// An [Index] finds related documents, and takes changes while it answers.
//
// The parts are packages of their own: dsm has the matrices and pipelines,
// corpus counts, weighting and svd reduce, similarity searches, and format reads
// and writes other tools' files.
package semspace
