package corpus

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// A Tokenizer cuts text into terms. The zero value finds the words of any
// script by the rules of Unicode (UAX #29), leaves out punctuation and symbols,
// and spells each word as [Tokenizer.Normalize] does.
type Tokenizer struct {
	Split       Split `json:"split,omitempty"`
	KeepCase    bool  `json:"keep_case,omitempty"`
	Verbatim    bool  `json:"verbatim,omitempty"`     // keep the bytes of each word, and so its case too
	MinLength   int   `json:"min_length,omitempty"`   // leave out words of fewer characters
	DropNumbers bool  `json:"drop_numbers,omitempty"` // leave out words without a letter

	// Func, if set, replaces all of the above. It is given a line or a sentence
	// at a time, on several goroutines at once. It cannot be saved.
	Func func(text string) []string `json:"-"`
}

// Split says where one word ends and the next begins.
type Split string

// The ways to split. The default is Words.
const (
	// Words follows UAX #29. Scripts that are written without spaces (Han,
	// Hiragana, Thai, Lao, Khmer and Myanmar) give overlapping pairs of characters.
	Words Split = "words"
	// Characters is Words, but those scripts give single characters.
	Characters Split = "characters"
	// Spaces splits at white space alone, for text that is already tokenized.
	Spaces Split = "spaces"
)

// MarshalJSON fails if t has a Func, since a model saved without it would read
// new text in another way.
func (t Tokenizer) MarshalJSON() ([]byte, error) {
	if t.Func != nil {
		return nil, errors.New("corpus: a tokenizer function cannot be saved: tokenize the text beforehand and split it at spaces")
	}
	type fields Tokenizer
	return json.Marshal(fields(t))
}

// Tokens returns the terms of text, in order.
func (t Tokenizer) Tokens(text string) []string {
	var terms []string
	keep := func(term string) {
		if term != "" {
			terms = append(terms, term)
		}
	}
	if t.Func != nil {
		for _, term := range t.Func(text) {
			keep(term)
		}
		return terms
	}
	t.Split.words([]byte(text), func(word []byte) { keep(string(t.appendTerm(nil, word))) })
	return terms
}

// Normalize spells a word as the tokenizer would, so that it can be looked up
// among the labels: case folded, in Unicode's form NFKC, without invisible
// characters such as soft hyphens, with ’ as ' and with _ for inner spaces.
func (t Tokenizer) Normalize(word string) string {
	return string(t.appendNormal(nil, []byte(strings.TrimSpace(word))))
}

// appendTerm appends the term for a word, or nothing if the word is left out.
func (t *Tokenizer) appendTerm(dst, word []byte) []byte {
	if t.DropNumbers && t.Func == nil && !bytes.ContainsFunc(word, unicode.IsLetter) {
		return dst
	}
	with := t.appendNormal(dst, word)
	if t.MinLength > 1 && t.Func == nil && utf8.RuneCount(with[len(dst):]) < t.MinLength {
		return dst
	}
	return with
}

func (t *Tokenizer) appendNormal(dst, word []byte) []byte {
	if t.Verbatim || t.Func != nil {
		return append(dst, word...)
	}
	start := len(dst)
	for _, b := range word {
		switch {
		case b >= utf8.RuneSelf || b <= ' ':
			return t.appendNonASCII(dst[:start], word)
		case 'A' <= b && b <= 'Z' && !t.KeepCase:
			b += 'a' - 'A'
		}
		dst = append(dst, b)
	}
	return dst
}

// appendNonASCII spells most words letter by letter, which is many times faster
// than normalizeUnicode.
func (t *Tokenizer) appendNonASCII(dst, word []byte) []byte {
	start, folded := len(dst), simpleLetters()
	for _, r := range string(word) {
		switch {
		case isCommonUnspaced(r) || '가' <= r && r <= '힣': // these have no case and no other form
		case int(r) >= len(folded) || folded[r] == 0:
			return append(dst[:start], t.normalizeUnicode(word)...)
		case !t.KeepCase:
			r = folded[r]
		}
		dst = utf8.AppendRune(dst, r)
	}
	return dst
}

// simpleLetters has the folded form of each letter from Latin to Arabic that
// normalisation leaves alone and that folds to one such letter, and 0 for the rest.
var simpleLetters = sync.OnceValue(func() *[0x700]rune {
	var folded [0x700]rune
	for r := range rune(len(folded)) {
		if letter := []byte(string(r)); unicode.IsLetter(r) && norm.NFKC.IsNormal(letter) {
			if f := bytes.Runes(new(Tokenizer).normalizeUnicode(letter)); len(f) == 1 {
				folded[r] = f[0]
			}
		}
	}
	return &folded
})

func (t *Tokenizer) normalizeUnicode(word []byte) []byte {
	if !utf8.Valid(word) {
		return word // replacing the stray bytes would merge distinct words
	}
	word = norm.NFKC.Bytes(bytes.Map(plainRune, word))
	if !t.KeepCase {
		// Folding leaves the dot of Turkish İ as a mark, which no lower-case word has.
		word = norm.NFKC.Bytes(cases.Fold().Bytes(bytes.ReplaceAll(word, []byte("İ"), []byte("i"))))
	}
	if bytes.ContainsFunc(word, unicode.IsSpace) {
		word = bytes.Join(bytes.Fields(word), []byte("_"))
	}
	return word
}

// plainRune drops invisible characters and straightens the apostrophe.
func plainRune(r rune) rune {
	switch {
	case r == '’':
		return '\''
	case unicode.Is(unicode.Cf, r) || unicode.Is(unicode.Variation_Selector, r):
		return -1
	}
	return r
}
