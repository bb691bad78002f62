package corpus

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
	maxCached = 1 << 21 // entries of a cache, after which it starts afresh
)

// A lexer turns text into tokens as [Tokenizer.Tokens] would, only faster. It
// cuts the text into pieces at the ASCII bytes that always end a word, and
// remembers the tokens of each piece. So the rules of Unicode run once for each
// distinct piece, and most words of any script cost one look into a hash table.
type lexer struct {
	Tokenizer
	inWord [256]uint8
	terms  *interner
	tokens []int32 // the output

	pieces      *interner
	pieceTokens []int32 // for each piece its only token, or ^i if lists[i] is its number of tokens
	lists       []int32 // a number of tokens, then those tokens

	words     *interner // as written, where spelling them is slow
	wordTerms []int32

	spelling []byte
	edges    [scanBlock + 2]int
}

func newLexer(t Tokenizer) *lexer {
	return &lexer{Tokenizer: t, inWord: t.Split.inWord(), terms: newInterner(int(firstTerm)), pieces: newInterner(0), words: newInterner(0)}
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
		for k := 1; k < n; k += 2 {
			piece := text[l.edges[k-1]:l.edges[k]]
			if len(piece) > maxPiece {
				l.Split.words(piece, l.pushWord)
			} else if id, fresh := l.pieces.intern(piece); fresh {
				l.learn(piece)
			} else if token := l.pieceTokens[id]; token >= 0 {
				l.tokens = append(l.tokens, token)
			} else {
				list := l.lists[^token:]
				l.tokens = append(l.tokens, list[1:1+list[0]]...)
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

// learn appends and remembers the tokens of the piece that was interned last.
func (l *lexer) learn(piece []byte) {
	start := len(l.tokens)
	if isAlphanumeric(piece) {
		l.push(l.spell(piece))
	} else {
		l.Split.words(piece, l.pushWord)
	}
	switch found := l.tokens[start:]; {
	case len(l.pieceTokens) == maxCached:
		l.pieces, l.pieceTokens, l.lists = newInterner(0), l.pieceTokens[:0], l.lists[:0]
	case len(found) == 1:
		l.pieceTokens = append(l.pieceTokens, found[0])
	default:
		l.pieceTokens = append(l.pieceTokens, ^int32(len(l.lists)))
		l.lists = append(append(l.lists, int32(len(found))), found...)
	}
}

func (l *lexer) pushWord(word []byte) {
	if isAlphanumeric(word) {
		l.push(l.spell(word))
		return
	}
	if len(l.wordTerms) == maxCached {
		l.words, l.wordTerms = newInterner(0), l.wordTerms[:0]
	}
	id, fresh := l.words.intern(word)
	if fresh {
		l.wordTerms = append(l.wordTerms, l.spell(word))
	}
	l.push(l.wordTerms[id])
}

func (l *lexer) push(token int32) {
	if token != removed {
		l.tokens = append(l.tokens, token)
	}
}

// spell returns the token for a word as it is written.
func (l *lexer) spell(word []byte) int32 {
	l.spelling = l.appendTerm(l.spelling[:0], word)
	return l.term(l.spelling)
}

func (l *lexer) term(spelling []byte) int32 {
	if len(spelling) == 0 {
		return removed
	}
	id, _ := l.terms.intern(spelling)
	return id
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
