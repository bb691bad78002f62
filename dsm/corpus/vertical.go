package corpus

import (
	"bytes"
	"fmt"
	"html"
	"regexp"

	"github.com/semspace/semspace/internal/textio"
)

// verticalFormat reads the input of the Corpus Workbench: a word, its tag and
// its lemma on each line, among lines of XML tags.
func verticalFormat(in *input, o *Options) chunkFormat {
	return chunkFormat{
		cut: func(data []byte) int { // tags stay with the words after them
			return cutAfterLastLine(data, func(line, _ []byte) bool { return !isBlank(line) && !isXMLTag(bytes.TrimSpace(line)) })
		},
		prepare: func(c textio.Chunk) job {
			return func(w *worker) error { return w.readVertical(c, newOutline(in, o, c.Line == 1)) }
		},
	}
}

func (w *worker) readVertical(c textio.Chunk, units outline) error {
	needed := 1
	if o := w.options; o.Lemma {
		needed = 3
	} else if o.needsAnnotation() {
		needed = 2
	}
	for number, line := range c.Lines() {
		switch line = bytes.TrimSpace(line); {
		case len(line) == 0: // cwb-encode skips these too
		case isXMLTag(line):
			readXMLTag(line, &units)
		default:
			var fields [3][]byte
			if n := splitTabs(line, fields[:]); n < needed {
				return fmt.Errorf("line %d has %d of the fields word, tag and lemma, between tabs, but %d are needed", number, n, needed)
			}
			units.beforeWord(w)
			w.pushAnnotated(unescape(fields[0]), unescape(fields[2]), fields[1])
		}
	}
	return nil
}

// isXMLTag tells a tag from a word such as "<" with its annotation.
func isXMLTag(line []byte) bool {
	return len(line) > 2 && line[0] == '<' && line[len(line)-1] == '>' && bytes.IndexByte(line, '\t') < 0
}

var idAttribute = regexp.MustCompile(`\sid\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))`)

// readXMLTag notes the start or the end of a sentence, a paragraph or a document.
func readXMLTag(tag []byte, units *outline) {
	name := bytes.TrimPrefix(tag[1:], []byte{'/'})
	switch string(bytes.ToLower(name[:bytes.IndexAny(name, " />")])) {
	case "s":
		units.mark(BySentence, nil)
	case "p":
		units.mark(ByParagraph, nil)
	case "text", "doc":
		id := []byte(units.id) // a <text> without an ID may lie within a <doc> that has one
		if match := idAttribute.FindSubmatch(tag); match != nil {
			id = unescape(bytes.Join(match[1:], nil))
		} else if tag[1] == '/' {
			id = nil
		}
		units.mark(ByDocument, id)
	}
}

func unescape(field []byte) []byte {
	if bytes.IndexByte(field, '&') < 0 || bytes.IndexByte(field, ';') < 0 {
		return field
	}
	return []byte(html.UnescapeString(string(field)))
}
