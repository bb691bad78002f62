package corpus

import (
	"bytes"
	"cmp"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/sentences"

	"github.com/semspace/semspace/internal/textio"
)

// A place says how a chunk of plain text joins the one before.
type place struct {
	name    string
	unit    Unit
	midLine bool // its first line began earlier
	open    bool // its first paragraph, file or document began earlier
}

// plainFormat reads running text.
func plainFormat(in *input, o *Options) chunkFormat {
	next := place{name: in.label(), unit: cmp.Or(o.Unit, ByLine)}
	if in.inMemory {
		next.unit = o.recordUnit()
	}
	f := chunkFormat{scansAll: o.Tokenizer.Func == nil, prepare: func(c textio.Chunk) job {
		here := next
		body, ended := bytes.CutSuffix(c.Data, []byte{'\n'})
		lastLine := body[bytes.LastIndexByte(body, '\n')+1:]
		next.open = here.unit != ByParagraph || !ended || !isBlank(lastLine) || here.midLine && len(lastLine) == len(body)
		next.midLine = !ended
		return func(w *worker) error {
			w.readText(c, here)
			return nil
		}
	}}
	switch {
	case o.Unit == BySentence:
		f.cut = cutAfterSentence
	case o.Tokenizer.Func == nil:
		f.cut = cutAfterLineOrWord
	}
	return f
}

// cutAfterLineOrWord lets several workers share one huge line.
func cutAfterLineOrWord(data []byte) int {
	if n := bytes.LastIndexByte(data, '\n') + 1; n > 0 {
		return n
	}
	if n := bytes.LastIndexByte(data, ' ') + 1; !isBlank(data[:n]) {
		return n
	}
	return 0
}

// cutAfterSentence finds the last place where a sentence is sure to end.
func cutAfterSentence(data []byte) int {
	for n := len(data) - 1; n >= 3; n-- {
		next, _ := utf8.DecodeRune(data[n:])
		switch last, before := data[n-1], data[n-2]; {
		case last == '\n' && before == '\n',
			(last == ' ' || last == '\n') && (before == '.' || before == '?' || before == '!') && unicode.IsUpper(next),
			string(data[n-3:n]) == "。" && isCommonUnspaced(next):
			return n
		}
	}
	return 0
}

// readText reads the units of a chunk.
func (w *worker) readText(c textio.Chunk, at place) {
	if at.unit == BySentence {
		w.readSentences(c, at.name)
		return
	}
	whole := at.unit == ByDocument || at.unit == ByFile
	if whole && !at.open {
		w.begin(at.name, unnumbered)
	}
	for number, line := range c.Lines() {
		switch {
		case at.midLine:
			at.midLine = false
		case isBlank(line):
			at.open = false
			continue
		case at.unit == ByLine:
			w.begin(at.name, number)
		case at.unit == ByParagraph && !at.open:
			w.begin(at.name, nextNumber)
		}
		at.open = true
		w.scan(line)
	}
}

// readSentences joins the lines of each paragraph first, since UAX #29 would
// end a sentence wherever the text was wrapped.
func (w *worker) readSentences(c textio.Chunk, name string) {
	paragraph := w.paragraph[:0]
	flush := func() {
		for s := sentences.FromBytes(paragraph); s.Next(); {
			if !isBlank(s.Value()) {
				w.begin(name, nextNumber)
				w.scan(s.Value())
			}
		}
		paragraph = paragraph[:0]
	}
	for _, line := range c.Lines() {
		if isBlank(line) {
			flush()
		} else {
			paragraph = append(append(paragraph, line...), ' ')
		}
	}
	flush()
	w.paragraph = paragraph
}

func isBlank(line []byte) bool { return len(bytes.TrimSpace(line)) == 0 }
