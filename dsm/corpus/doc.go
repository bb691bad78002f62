// Package corpus turns text into a matrix of counts.
//
// [Count] reads each [Source] once, cuts it into units such as lines, cuts
// those into terms with a [Tokenizer], and counts the terms in windows, in
// documents or along syntactic dependencies, as its [Options] say:
//
//	counts, err := corpus.Count(ctx, corpus.Options{Window: 5, MinCount: 5}, corpus.Files("books"))
//
// Terms are ordered by falling frequency, and by their bytes on ties. The
// result is the same at any number of workers.
//
// A [Counter] counts new text against the [Lexicon] of an earlier count, so
// that a model can project it.
package corpus
