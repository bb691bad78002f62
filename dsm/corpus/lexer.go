package corpus

import (
	"bytes"
	"unicode/utf8"
)

// Tokens are numbers. These few stand for no term.
const (
	boundary  int32 = iota // the start of a unit
	removed                // a word that was filtered out, and may leave a gap
	absorbed               // a later word of a phrase, which leaves none
	firstTerm              // the number of the first real term
)

const (
	scanBlock = 1 << 10 // bytes searched for pieces at a time
	maxPiece  = 48      // bytes; a longer piece, such as a clause of Chinese, seldom comes again
	maxCached = 1 << 21 // keys, from which on no more pieces are remembered
)

// A lexer turns text into tokens as [Tokenizer.Tokens] would, only faster. It
// cuts the text into pieces at the ASCII bytes that always end a word, and
// remembers the tokens of each piece. So the rules of Unicode run once for each
// distinct piece, and most words of any script cost one look into a hash table.
type lexer struct {
	Tokenizer
	inWord [256]uint8
	tokens []int32 // the output
	stray  bool    // set on meeting a piece that is not valid UTF-8

	// One table holds pieces, words as written and terms, since most keys are all
	// three. A term's token is the number of its key.
	keys    *interner
	asPiece []int32 // for each key its only token, or ^i if lists[i] is its number of tokens
	asWord  []int32 // for each key its token
	isTerm  []bool
	lists   []int32 // a number of tokens, then those tokens

	spelling []byte
	edges    [scanBlock + 2]int
}

func newLexer(t Tokenizer) *lexer {
	return &lexer{Tokenizer: t, inWord: t.Split.inWord(), keys: newInterner(int(firstTerm))}
}

// scan appends the tokens of text.
func (l *lexer) scan(text []byte) {
	if l.Func != nil {
		for _, term := range l.Func(string(text)) {
			l.spelling = append(l.spelling[:0], term...)
			l.push(l.term(l.spelling))
		}
		return
	}
	n := 0 // 1 while a piece runs on from the block before
	for at := 0; at < len(text); at += scanBlock {
		n = l.findEdges(text[at:min(at+scanBlock, len(text))], at, n)
		if at+scanBlock >= len(text) {
			l.edges[n] = len(text)
			n += n & 1
		}
		l.keys.fetch(text, l.edges[:n])
		for k := 1; k < n; k += 2 {
			piece := text[l.edges[k-1]:l.edges[k]]
			id := int32(none)
			if len(piece) <= maxPiece {
				id = l.keys.lookup(piece, l.keys.len() < maxCached)
			}
			switch token := entry(l.asPiece, id); {
			case token > 0:
				l.tokens = append(l.tokens, token)
			case token < 0:
				list := l.lists[^token:]
				l.tokens = append(l.tokens, list[1:1+list[0]]...)
			default:
				l.learn(piece, id)
			}
		}
		l.edges[0], n = l.edges[max(n-1, 0)], n&1
	}
}

// findEdges adds to the n edges the places where pieces start and end, and
// returns their new number. It does not branch on the text, whose word lengths
// no processor can predict.
//
//go:noinline
func (l *lexer) findEdges(block []byte, offset, n int) int {
	inside := uint8(n)
	for i, b := range block {
		l.edges[n] = offset + i
		n += int(l.inWord[b] ^ inside)
		inside = l.inWord[b]
	}
	return n
}

// learn appends the tokens of a piece, and remembers them unless id is none.
func (l *lexer) learn(piece []byte, id int32) {
	start := len(l.tokens)
	if isAlphanumeric(piece) {
		l.push(l.spell(piece, id))
	} else {
		l.Split.words(piece, l.pushWord)
		if !utf8.Valid(piece) {
			l.stray, id = true, none
		}
	}
	switch found := l.tokens[start:]; {
	case id == none:
	case len(found) == 1:
		setEntry(&l.asPiece, id, found[0])
	default:
		setEntry(&l.asPiece, id, ^int32(len(l.lists)))
		l.lists = append(append(l.lists, int32(len(found))), found...)
	}
}

func (l *lexer) pushWord(word []byte) {
	id := l.keys.intern(word)
	token := entry(l.asWord, id)
	if token == 0 {
		token = l.spell(word, id)
		setEntry(&l.asWord, id, token)
	}
	l.push(token)
}

func (l *lexer) push(token int32) {
	if token != removed {
		l.tokens = append(l.tokens, token)
	}
}

// spell returns the token for a word as it is written, whose key is id or none.
func (l *lexer) spell(word []byte, id int32) int32 {
	l.spelling = l.appendTerm(l.spelling[:0], word)
	if id == none || !bytes.Equal(l.spelling, word) {
		return l.term(l.spelling)
	}
	setEntry(&l.isTerm, id, true)
	return id
}

func (l *lexer) term(spelling []byte) int32 {
	if len(spelling) == 0 {
		return removed
	}
	id := l.keys.intern(spelling)
	setEntry(&l.isTerm, id, true)
	return id
}

// entry returns table[id], or 0 if nothing is known of id.
func entry(table []int32, id int32) int32 {
	if uint(id) < uint(len(table)) {
		return table[id]
	}
	return 0
}

func setEntry[T int32 | bool](table *[]T, id int32, value T) {
	if int(id) >= len(*table) {
		*table = regrow(*table, 2*int(id)+2)[:2*int(id)+2]
	}
	(*table)[id] = value
}

// isAlphanumeric reports whether text is ASCII letters and digits, and so one word.
func isAlphanumeric(text []byte) bool {
	for _, b := range text {
		if (b|0x20)-'a' > 'z'-'a' && b-'0' > 9 {
			return false
		}
	}
	return true
}
