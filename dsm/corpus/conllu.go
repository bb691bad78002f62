package corpus

import (
	"bytes"
	"fmt"
	"strconv"

	"github.com/semspace/semspace/internal/textio"
)

// The fields of a CoNLL-U line: https://universaldependencies.org/format.html.
const (
	conllID = iota
	conllForm
	conllLemma
	conllUPOS
	conllXPOS
	_ // features
	conllHead
	conllRelation
	_ // enhanced dependencies
	_ // anything else
	conllFields
)

// An arc is a dependency between two tokens. The relation is numbered as a term is.
type arc struct{ head, relation, dependent int32 }

// A link is an arc whose head may not have been read yet.
type link struct {
	line, head int
	relation   int32
}

func conlluFormat(in *input, o *Options) chunkFormat {
	return chunkFormat{
		cut: func(data []byte) int {
			return cutAfterLastLine(data, func(line, next []byte) bool { return isBlank(next) && !isBlank(line) && line[0] != '#' })
		},
		prepare: func(c textio.Chunk) job {
			return func(w *worker) error { return w.readCoNLLU(c, newOutline(in, o, c.Line == 1)) }
		},
	}
}

func (w *worker) readCoNLLU(c textio.Chunk, units outline) error {
	var fields [conllFields][]byte
	var links []link
	words := 0 // of the current sentence
	for number, line := range c.Lines() {
		if isBlank(line) {
			if err := w.addArcs(links); err != nil {
				return err
			}
			links, words = links[:0], 0
			units.mark(BySentence, nil)
			continue
		}
		if line[0] == '#' {
			if words == 0 {
				readComment(line[1:], &units)
			}
			continue
		}
		if n := splitTabs(bytes.TrimRight(line, "\t "), fields[:]); n != conllFields {
			return fmt.Errorf("line %d: CoNLL-U needs %d fields between tabs, not %d", number, conllFields, n)
		}
		units.beforeWord(w)
		id, err := strconv.Atoi(string(fields[conllID]))
		if err != nil && bytes.ContainsAny(fields[conllID], "-.") {
			continue // a contraction, whose words follow, or an empty node
		}
		if words++; id != words {
			return fmt.Errorf("line %d: word %d of the sentence has the ID %.20q: a blank line must end each sentence", number, words, fields[conllID])
		}
		tag := fields[conllUPOS]
		if string(tag) == "_" {
			tag = fields[conllXPOS]
		}
		w.pushAnnotated(fields[conllForm], fields[conllLemma], tag)
		if w.options.Kind == Dependency {
			head, err := strconv.Atoi(string(fields[conllHead]))
			if err != nil || head < 0 {
				return fmt.Errorf("line %d: the head %.20q is no word's number: dependencies need parsed text", number, fields[conllHead])
			}
			links = append(links, link{number, head, w.term(fields[conllRelation])})
		}
	}
	return w.addArcs(links)
}

// readComment notes "newdoc", "newdoc id = x" and "newpar".
func readComment(comment []byte, units *outline) {
	key, value, _ := bytes.Cut(comment, []byte{'='})
	switch string(bytes.TrimSpace(key)) {
	case "newdoc", "newdoc id", "newdoc_id":
		units.mark(ByDocument, bytes.TrimSpace(value))
	case "newpar", "newpar id", "newpar_id":
		units.mark(ByParagraph, nil)
	}
}

// addArcs resolves the links of the sentence that the tokens end with.
func (w *worker) addArcs(links []link) error {
	sentence := w.tokens[len(w.tokens)-len(links):]
	for i, l := range links {
		if l.head > len(sentence) {
			return fmt.Errorf("line %d: the head %d lies outside a sentence of %d words", l.line, l.head, len(sentence))
		}
		if l.head > 0 {
			w.out.arcs = append(w.out.arcs, arc{sentence[l.head-1], l.relation, sentence[i]})
		}
	}
	return nil
}
