package corpus

import (
	"bytes"
	"context"
	"slices"

	"github.com/semspace/semspace/internal/csr"
	"github.com/semspace/semspace/internal/parallel"
)

// wordLists are the lists of the options, spelled as terms.
type wordLists struct {
	tokenizer               Tokenizer
	tagged                  bool // terms end with a tag, which an entry may leave out
	stop, targets, features termSet
	phrases                 phrase // the root
}

type termSet map[string]bool

// A phrase is a node in the tree of multiword terms.
type phrase struct {
	term string // if the words up to here make one
	next map[string]*phrase
}

func newWordLists(o *Options) *wordLists {
	l := &wordLists{tokenizer: o.Tokenizer, tagged: o.TagSuffix}
	l.add(o.Phrases)
	l.stop, l.targets, l.features = l.add(o.StopWords), l.add(o.Targets), l.add(o.Features)
	if o.Kind == Dependency {
		l.phrases = phrase{}
	}
	if o.hasDocuments() { // there is only one side of terms
		l.features = l.add(slices.Concat(o.Targets, o.Features))
		l.targets = nil
	}
	return l
}

// add returns the terms for the entries of a list, and notes the phrases among them.
func (l *wordLists) add(entries []string) termSet {
	set := termSet{}
	for _, entry := range entries {
		term := l.tokenizer.Normalize(entry)
		words := l.tokenizer.Tokens(entry)
		if len(words) == 1 {
			set[words[0]] = true
		} else if len(words) > 1 {
			term = l.phrases.add(words, string(bytes.Join(bytes.Fields([]byte(term)), []byte("_"))))
		}
		if term != "" {
			set[term] = true
		}
	}
	return set
}

// add returns the term for the words: the first that was given for them.
func (p *phrase) add(words []string, term string) string {
	for _, word := range words {
		if p.next == nil {
			p.next = map[string]*phrase{}
		}
		if p.next[word] == nil {
			p.next[word] = new(phrase)
		}
		p = p.next[word]
	}
	if p.term == "" {
		p.term = term
	}
	return p.term
}

// has reports whether a list names the term.
func (l *wordLists) has(set termSet, term []byte) bool {
	if len(set) == 0 {
		return false
	}
	return set[string(term)] || l.tagged && (set[string(l.untagged(term))] || set[l.tokenizer.Normalize(string(term))])
}

// allows reports whether a list names the term or is empty.
func (l *wordLists) allows(set termSet, term []byte) bool { return len(set) == 0 || l.has(set, term) }

func (l *wordLists) untagged(term []byte) []byte {
	if i := bytes.LastIndexByte(term, '_'); l.tagged && i >= 0 {
		return term[:i]
	}
	return term
}

// joinPhrases replaces each phrase in t by one token, from left to right.
func (l *wordLists) joinPhrases(ctx context.Context, t *text) error {
	if len(l.phrases.next) == 0 {
		return nil
	}
	// Most tokens start no phrase, and a table says so without hashing them.
	first := make([]*phrase, t.terms.len())
	for id := firstTerm; int(id) < len(first); id++ {
		first[id] = l.phrases.next[string(l.untagged(t.terms.key(id)))]
	}
	type match struct {
		at, length int
		term       string
	}
	starts := t.unitStarts()
	bounds := csr.Split(starts, tokenGrain)
	matches := make([][]match, len(bounds))
	err := parallel.For(ctx, len(bounds)-1, func(_, task int) error {
		for at, end := starts[bounds[task]], starts[bounds[task+1]]; at < end; {
			longest := match{at: at, length: 1}
			for p, n := first[t.tokens[at]], 1; p != nil; n++ {
				if p.term != "" {
					longest.length, longest.term = n, p.term
				}
				p = p.next[string(l.untagged(t.terms.key(t.tokens[at+n])))] // a boundary spells no word
			}
			if at += longest.length; longest.term != "" {
				matches[task] = append(matches[task], longest)
			}
		}
		return nil
	})
	for _, found := range matches {
		for _, m := range found {
			t.tokens[m.at] = t.terms.intern([]byte(m.term))
			for i := 1; i < m.length; i++ {
				t.tokens[m.at+i] = absorbed
			}
		}
	}
	return err
}
