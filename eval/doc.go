// Package eval scores vectors against people's judgements, and sweeps the
// settings that make them.
//
// An [Evaluator] holds any [dsm.Vectors], sparse or dense, and takes five tests:
//
//   - [Evaluator.Ratings] correlates the scores of word pairs with their ratings,
//     and [Compare] tells whether two models differ by more than chance.
//   - [Evaluator.Documents] does the same for pairs of documents.
//   - [Evaluator.Choices] picks synonyms, as in the TOEFL test.
//   - [Evaluator.Analogies] completes "a is to b as c is to …".
//   - [Evaluator.Categories] clusters words and measures the purity.
//
// Every result has a [Coverage], since the treatment of unknown words can halve
// or double a score. A [Sweep] takes the tests for a whole grid of settings.
//
// [TextCoherence] and [DocumentCoherence] score the words of topics.
package eval
