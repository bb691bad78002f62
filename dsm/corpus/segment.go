package corpus

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/words"
)

// words calls emit with each word of text, as it is written there.
func (s Split) words(text []byte, emit func(word []byte)) {
	if s == Spaces {
		for word := range bytes.FieldsFuncSeq(text, isBreakingSpace) {
			emit(word)
		}
		return
	}
	run, previous := 0, 0 // the characters in the current unspaced run, and where its last one starts
	for at := 0; at < len(text) || run > 0; {
		n, unspaced := nextSegment(text[at:])
		if unspaced && s != Characters {
			if run++; run > 1 {
				emit(text[previous : at+n])
			}
			previous, at = at, at+n
			continue
		}
		if run == 1 {
			emit(text[previous:at])
		}
		if word := trimSegment(text[at : at+n]); len(word) > 0 {
			emit(word)
		}
		run, at = 0, at+n
	}
}

// nextSegment returns the length of the first segment of text by UAX #29, and
// whether it is a character of a script that is written without spaces.
func nextSegment(text []byte) (n int, unspaced bool) {
	first, n := utf8.DecodeRune(text)
	if first == utf8.RuneError && n <= 1 {
		return n, false
	}
	if isCommonUnspaced(first) {
		if next, _ := utf8.DecodeRune(text[n:]); isCommonUnspaced(next) {
			return n, true
		}
	}
	n, segment, _ := words.SplitFunc(text, true) // it cannot fail
	if !utf8.Valid(segment) {                    // it takes a broken character and all after it for one segment
		for n = 0; ; {
			r, size := utf8.DecodeRune(segment[n:])
			if r == utf8.RuneError && size == 1 {
				return nextSegment(segment[:n])
			}
			n += size
		}
	}
	return n, isCommonUnspaced(first) || first >= 'ก' && unicode.IsLetter(first) &&
		unicode.In(first, unicode.Thai, unicode.Han, unicode.Hiragana, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}

// isCommonUnspaced reports whether r is in the main block of Han or Hiragana, or
// a Thai consonant. No rule of UAX #29 joins two of these.
func isCommonUnspaced(r rune) bool {
	return 0x4E00 <= r && r <= 0x9FFF || 'ぁ' <= r && r <= 'ゖ' || 'ก' <= r && r <= 'ฮ'
}

// trimSegment returns the word in a segment, which is nothing for punctuation.
// UAX #29 joins underscores and narrow spaces to words, but at the ends they are
// markup, as in _stress_, or French spacing before a question mark.
func trimSegment(segment []byte) []byte {
	start := bytes.IndexFunc(segment, isWordRune)
	if start < 0 {
		return nil
	}
	return bytes.TrimRightFunc(segment[start:], func(r rune) bool { return r == '_' || r == '\u202f' })
}

func isWordRune(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.Is(unicode.Nl, r)
}

func isBreakingSpace(r rune) bool {
	return unicode.IsSpace(r) && r != '\u00a0' && r != '\u2007' && r != '\u202f'
}

// inWord returns 1 for each byte that can be part of a word, and 0 for those
// that always end one and have no bearing on the words around them.
func (s Split) inWord() (table [256]uint8) {
	for b := range rune(len(table)) {
		joins := isWordRune(b) || bytes.ContainsRune([]byte(`.,;:'"_`), b)
		if b >= utf8.RuneSelf || joins || s == Spaces && !isBreakingSpace(b) {
			table[b] = 1
		}
	}
	return table
}
