package corpus

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
)

// Options say what to count. The zero value counts every word with the five
// words on each side of it in its line. Options round-trip through JSON,
// unless the tokenizer has a Func.
type Options struct {
	Kind      Kind      `json:"kind,omitempty"`
	Unit      Unit      `json:"unit,omitempty"`
	Tokenizer Tokenizer `json:"tokenizer,omitzero"`

	// The window. Kinds other than TermTerm ignore these fields.

	Window int    `json:"window,omitempty"` // words on each side, at most 1000; 0 means 5
	Decay  Decay  `json:"decay,omitempty"`
	Side   Side   `json:"side,omitempty"`
	Mark   Mark   `json:"mark,omitempty"`
	Seed   uint64 `json:"seed,omitempty"` // for Subsample
	// Subsample, if not 0, is a threshold t such as 1e-4. A token whose term has
	// the relative frequency f is kept with probability √(t/f).
	Subsample float64 `json:"subsample,omitempty"`
	// KeepGaps lets removed words count towards distance. By default their
	// neighbours move together.
	KeepGaps bool `json:"keep_gaps,omitempty"`

	// Limits on the terms; 0 means no limit. A document here is a Unit.

	MinCount    int     `json:"min_count,omitempty"`     // the fewest occurrences
	MaxCount    int     `json:"max_count,omitempty"`     // the most occurrences
	MinDocs     int     `json:"min_docs,omitempty"`      // the fewest documents with the term
	MaxDocShare float64 `json:"max_doc_share,omitempty"` // the largest share of documents with the term
	MaxTerms    int     `json:"max_terms,omitempty"`     // the number of most frequent terms to keep

	// Word lists. Entries pass through the tokenizer, so their case does not
	// matter unless it is kept. An entry of several words, in any list, makes
	// them one term: "New York" becomes new_york. The longest match wins.

	Phrases   []string `json:"phrases,omitempty"`    // multiword terms
	StopWords []string `json:"stop_words,omitempty"` // terms to remove
	// Targets and Features, if not empty, are the terms of the rows and of the
	// columns; in a matrix of terms and documents either list chooses the terms.
	// Listed terms are exempt from the limits, and left out if they never occur.
	// Other terms still take up their places in a window.
	Targets  []string `json:"targets,omitempty"`
	Features []string `json:"features,omitempty"`

	// Annotation, which needs the format CoNLLU or Vertical.

	Lemma     bool `json:"lemma,omitempty"`      // count lemmas, not word forms
	TagSuffix bool `json:"tag_suffix,omitempty"` // append the part of speech, as in book_NOUN
	// Tags, if not empty, are the parts of speech to keep, in any case and with
	// the wildcards of [path.Match]: NOUN, V*.
	Tags []string `json:"tags,omitempty"`
}

// Kind says what the rows and the columns of the matrix are.
type Kind string

// The kinds of matrix. The default is TermTerm.
const (
	TermTerm     Kind = "term-term"     // terms × the terms in a window around them
	DocumentTerm Kind = "document-term" // units × the terms in them
	TermDocument Kind = "term-document" // the transpose of DocumentTerm
	// Dependency is terms × their syntactic neighbours in CoNLL-U. In "dogs bark",
	// bark has the feature dogs/nsubj, and dogs has bark/nsubj-1.
	Dependency Kind = "dependency"
)

// Unit is the stretch of text that makes a document and that no window crosses.
// The default is ByLine, but a matrix of terms and documents takes records and
// texts in memory ByDocument. In annotated text a line is a sentence.
type Unit string

// The units. Blank lines and paragraphs make no unit.
const (
	ByLine      Unit = "line"
	BySentence  Unit = "sentence"  // by UAX #29, within a paragraph
	ByParagraph Unit = "paragraph" // up to a blank line
	ByDocument  Unit = "document"  // a file, a record, a text in memory, or a document marked in annotated text
	ByFile      Unit = "file"      // a whole file or stream, whatever it holds, or a text in memory
)

// Decay is the weight of a word at distance d in a window of size L.
type Decay string

// The decays. The default is Flat.
const (
	Flat     Decay = "flat"     // 1
	Linear   Decay = "linear"   // (L − d + 1)/L, as in word2vec on average
	Harmonic Decay = "harmonic" // 1/d, as in GloVe
)

// Side says where the window lies, seen from the term of the row.
type Side string

// The sides. The default is Both.
const (
	Both  Side = "both"
	Left  Side = "left"  // the words before
	Right Side = "right" // the words after
)

// Mark says what a column tells about a word's place in the window.
type Mark string

// The marks. The default is Unmarked. Marked columns exist only if they occur.
const (
	Unmarked  Mark = "none"      // fox
	Direction Mark = "direction" // fox/L, fox/R
	Position  Mark = "position"  // fox/-2, fox/+1
)

const (
	defaultWindow = 5
	maxWindow     = 1000
)

// Validate reports the first option that is out of range or at odds with another.
func (o Options) Validate() error {
	err := cmp.Or(
		oneOf("kind", o.Kind, TermTerm, DocumentTerm, TermDocument, Dependency),
		oneOf("unit", o.Unit, ByLine, BySentence, ByParagraph, ByDocument, ByFile),
		oneOf("decay", o.Decay, Flat, Linear, Harmonic),
		oneOf("side", o.Side, Both, Left, Right),
		oneOf("mark", o.Mark, Unmarked, Direction, Position),
		oneOf("split", o.Tokenizer.Split, Words, Characters, Spaces),
		checkPatterns("tag", o.Tags),
		o.checkNumbers(),
	)
	if err != nil {
		return fmt.Errorf("corpus: %w", err)
	}
	return nil
}

func (o Options) checkNumbers() error {
	switch {
	case o.Window < 0 || o.Window > maxWindow:
		return fmt.Errorf("a window of %d words is out of range: it must be from 1 to %d", o.Window, maxWindow)
	case !(o.Subsample >= 0 && o.Subsample < 1):
		return fmt.Errorf("the subsampling threshold %v must be at least 0 and below 1", o.Subsample)
	case !(o.MaxDocShare >= 0 && o.MaxDocShare <= 1):
		return fmt.Errorf("the largest share of documents, %v, must be from 0 to 1", o.MaxDocShare)
	case min(o.MinCount, o.MaxCount, o.MinDocs, o.MaxTerms, o.Tokenizer.MinLength) < 0:
		return errors.New("a limit on counts, documents, terms or word length is negative")
	case o.MaxCount > 0 && o.MaxCount < o.MinCount:
		return fmt.Errorf("the maximum count %d is below the minimum count %d", o.MaxCount, o.MinCount)
	case o.Kind == Dependency && len(o.Phrases) > 0:
		return errors.New("phrases cannot be counted along dependencies, which link single words")
	}
	return nil
}

func oneOf[T ~string](what string, value T, allowed ...T) error {
	if value == "" || slices.Contains(allowed, value) {
		return nil
	}
	return fmt.Errorf("unknown %s %q: use one of %q", what, value, allowed)
}

func checkPatterns(what string, patterns []string) error {
	for _, p := range patterns {
		if _, err := path.Match(p, ""); err != nil {
			return fmt.Errorf("%s pattern %q: %w", what, p, err)
		}
	}
	return nil
}

func (o *Options) hasDocuments() bool { return o.Kind == DocumentTerm || o.Kind == TermDocument }

func (o *Options) needsAnnotation() bool {
	return o.Kind == Dependency || o.Lemma || o.TagSuffix || len(o.Tags) > 0
}

// recordUnit is the unit within a record or a text in memory.
func (o *Options) recordUnit() Unit {
	if o.Unit == "" && o.hasDocuments() {
		return ByDocument
	}
	return cmp.Or(o.Unit, ByLine)
}
