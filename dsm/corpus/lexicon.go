package corpus

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/semspace/semspace/dsm"
)

// A Lexicon holds the terms of a corpus that passed the stop list and the
// limits, by falling frequency. With the [Options], it is all that a saved model
// needs to count new text.
type Lexicon struct {
	Terms *dsm.Vocab
	// Frequencies are the occurrences of each term, before any subsampling. A
	// [Counter] needs them only to subsample.
	Frequencies []int64
	// Common holds the words that MaxCount or MaxDocShare left out, if any, so that
	// they do not pass for new ones when more text comes.
	Common *dsm.Vocab
}

// chooseTerms returns the terms that the options keep, in the order of a Lexicon,
// and the words that are too common for them.
func chooseTerms(ctx context.Context, t *text, o *Options, lists *wordLists) (ids, common []int32, err error) {
	var documents []int64
	if o.MinDocs > 1 || o.MaxDocShare > 0 {
		if documents, err = t.documentFrequency(ctx); err != nil {
			return nil, nil, err
		}
	}
	listed := func(id int32) bool {
		return lists.has(lists.targets, t.terms.key(id)) || lists.has(lists.features, t.terms.key(id))
	}
	tooCommon := func(id int32) bool {
		return o.MaxCount > 0 && t.frequency[id] > int64(o.MaxCount) ||
			o.MaxDocShare > 0 && float64(documents[id])/float64(t.units) > o.MaxDocShare
	}
	withinLimits := func(id int32) bool {
		return t.frequency[id] >= int64(o.MinCount) && (o.MinDocs <= 1 || documents[id] >= int64(o.MinDocs)) && !tooCommon(id)
	}
	if o.MaxCount > 0 || o.MaxDocShare > 0 {
		common = t.byFrequency(func(id int32) bool { return tooCommon(id) && !listed(id) })
	}
	ids = t.byFrequency(func(id int32) bool {
		return (withinLimits(id) || listed(id)) && !lists.has(lists.stop, t.terms.key(id))
	})
	if o.MaxTerms > 0 {
		rank := 0
		ids = slices.DeleteFunc(ids, func(id int32) bool {
			rank += oneIf(withinLimits(id))
			return rank > o.MaxTerms && !listed(id)
		})
	}
	if len(ids) == 0 {
		return nil, nil, noTermsError(t, o)
	}
	return ids, common, nil
}

// noTermsError names the options that left no term.
func noTermsError(t *text, o *Options) error {
	var causes []string
	blame := func(applies bool, format string, value float64) {
		if applies {
			causes = append(causes, fmt.Sprintf(format, value))
		}
	}
	blame(o.MinCount > 1, "the minimum count of %.0f", float64(o.MinCount))
	blame(o.MaxCount > 0, "the maximum count of %.0f", float64(o.MaxCount))
	blame(o.MinDocs > 1, "the minimum of %.0f documents", float64(o.MinDocs))
	blame(o.MaxDocShare > 0, "the largest share of documents, %g", o.MaxDocShare)
	blame(len(o.StopWords) > 0, "the list of %.0f stop words", float64(len(o.StopWords)))
	top := t.byFrequency(func(int32) bool { return true })[0]
	return fmt.Errorf("%w: no word passes %s; the most frequent, %.40q, has a count of %d in %d units of text",
		ErrEmpty, strings.Join(causes, " and "), t.terms.key(top), t.frequency[top], t.units)
}

// noWordsError explains a text without a word.
func noWordsError(t *text, o *Options) error {
	switch {
	case len(t.skipped) > 0:
		return fmt.Errorf("%w: the text has no words, and %s was skipped (%d in all): %s", ErrEmpty, t.skipped[0].Path, len(t.skipped), t.skipped[0].Reason)
	case t.units == 0:
		return fmt.Errorf("%w: the corpus is empty", ErrEmpty)
	case len(o.Tags) > 0:
		return fmt.Errorf("%w: no word has one of the tags %q", ErrEmpty, o.Tags)
	}
	return fmt.Errorf("%w: the corpus is empty of words that the tokenizer keeps", ErrEmpty)
}
