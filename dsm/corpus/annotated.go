package corpus

import (
	"bytes"
	"cmp"
)

// annotatedUnit is the unit within CoNLL-U or vertical text.
func (o *Options) annotatedUnit() Unit {
	if o.Unit == "" || o.Unit == ByLine {
		return BySentence
	}
	return o.Unit
}

// An outline follows the structure that is marked in a chunk of annotated text.
// A unit begins only with its first word, so marks without words make none.
type outline struct {
	unit    Unit
	file    string
	pending bool
	id      string // of the pending unit, if it has one
	isFile  bool   // no mark has been seen, so the pending unit is the file's start
}

func newOutline(in *input, o *Options, firstChunk bool) outline {
	return outline{unit: o.annotatedUnit(), file: in.label(), pending: firstChunk, isFile: firstChunk}
}

// mark notes the start of a sentence, a paragraph or a document.
func (l *outline) mark(level Unit, id []byte) {
	if level == l.unit || l.unit == BySentence || l.unit == ByParagraph && level == ByDocument {
		l.pending, l.isFile = true, false
		if level == ByDocument && l.unit == ByDocument {
			l.id = string(id)
		}
	}
}

// beforeWord begins the pending unit.
func (l *outline) beforeWord(w *worker) {
	if !l.pending {
		return
	}
	number := nextNumber
	if l.id != "" || l.isFile && (l.unit == ByDocument || l.unit == ByFile) {
		number = unnumbered
	}
	w.begin(cmp.Or(l.id, l.file), number)
	l.pending, l.isFile, l.id = false, false, ""
}

// pushAnnotated appends the token for an annotated word. A word whose lemma is
// not known goes by its form.
func (w *worker) pushAnnotated(form, lemma, tag []byte) {
	o := w.options
	if o.Lemma && len(lemma) > 0 && string(lemma) != "_" && string(lemma) != "<unknown>" {
		form = lemma
	}
	w.annotation = append(append(append(w.annotation[:0], form...), '\t'), tag...)
	id := w.annotations.intern(w.annotation)
	if int(id) == len(w.annotationTerms) {
		var term []byte
		isWord := w.Split == Spaces || bytes.ContainsFunc(form, isWordRune)
		if isWord && (len(o.Tags) == 0 || matchesAny(o.Tags, string(tag))) {
			term = w.appendTerm(nil, form)
		}
		if o.TagSuffix && len(term) > 0 {
			term = append(append(term, '_'), tag...)
		}
		w.annotationTerms = append(w.annotationTerms, w.term(term))
	}
	w.tokens = append(w.tokens, w.annotationTerms[id])
}

// splitTabs fills fields from the start of a line, and returns how many the line has.
func splitTabs(line []byte, fields [][]byte) int {
	n, start := 0, 0
	for i, b := range line {
		if b == '\t' {
			if n < len(fields) {
				fields[n] = line[start:i]
			}
			n, start = n+1, i+1
		}
	}
	if n < len(fields) {
		fields[n] = line[start:]
	}
	return n + 1
}

// cutAfterLastLine returns the end of the last whole line that ok accepts, given
// the whole line after it, or 0.
func cutAfterLastLine(data []byte, ok func(line, next []byte) bool) int {
	var next []byte
	for end := bytes.LastIndexByte(data, '\n'); end >= 0; {
		start := bytes.LastIndexByte(data[:end], '\n') + 1
		if next != nil && ok(data[start:end], next) {
			return end + 1
		}
		next, end = data[start:end], start-1
	}
	return 0
}
