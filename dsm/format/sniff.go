package format

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/semspace/semspace/internal/npz"
)

var (
	wordHeader   = regexp.MustCompile(`^\s*\d+[ \t]+\d+[ \t]*[\r\n]+`)
	wordLine     = regexp.MustCompile(`^\s*\S+( +-?\d+\.\d+(e[-+]?\d+)?)( +[-+.\de]+){2,} *([\r\n]|$)`)
	banner       = regexp.MustCompile(`^(?i)\s*%+\s*MatrixMarket`)
	uciHeader    = regexp.MustCompile(`^(\s*\d+[ \t]*[\r\n]){3}\s*\d+[ \t]+\d+[ \t]+\S`)
	svmlightLine = regexp.MustCompile(`^(\s*(#.*|[-+.,\de]+[ \t]*)[\r\n])*\s*([-+.,\de]+[ \t]+)?(qid|\d+):[-+.\deE]+(\s|$)`)
)

// sniffBinary returns the binary format that starts with top, if there is one.
func sniffBinary(top []byte) Format {
	switch {
	case bytes.HasPrefix(top, []byte(npz.Magic)):
		return NPY
	case bytes.HasPrefix(top, []byte(zipMagic)):
		return NPZ
	case wordHeader.Match(top) && slices.ContainsFunc(top, isControl):
		return Word2VecBinary
	}
	return ""
}

func isControl(c byte) bool { return c < '\t' || '\r' < c && c < ' ' }

// sniffText returns the text format that starts with top, or nothing for what
// can only be triplets or a table.
func sniffText(top []byte) Format {
	switch {
	case banner.Match(top):
		return MatrixMarket
	case bytes.HasPrefix(top, []byte{'\t'}): // the empty corner of a table
		return ""
	case svmlightLine.Match(top):
		return SVMlight
	case uciHeader.Match(top):
		return UCI
	}
	if header := wordHeader.Find(top); header != nil {
		// Two whole numbers above two more are as likely to be a table.
		if next, _, _ := bytes.Cut(top[len(header):], []byte{'\n'}); len(fieldsOf(next)) != 2 || !isNumber(fieldsOf(next)[0]) {
			return Word2Vec
		}
	}
	if line := wordLine.Find(top); line != nil && !isNumber(fieldsOf(bytes.TrimLeft(line, "\r\n"))[0]) {
		return GloVe
	}
	return ""
}
