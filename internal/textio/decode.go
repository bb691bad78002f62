package textio

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns the text of r in UTF-8. The encoding has one of the names of
// the WHATWG Encoding Standard, such as latin1, shift_jis or utf-16le. A byte
// order mark overrides it and is removed. With no name, or utf-8, the bytes
// pass unchanged, whether they are valid or not.
func Decode(r io.Reader, name string) (io.Reader, error) {
	var decoder transform.Transformer = transform.Nop
	if name != "" {
		e, err := htmlindex.Get(name)
		if err != nil || e == encoding.Replacement {
			return nil, fmt.Errorf("unknown encoding %q: use a name such as utf-8, utf-16le, latin1, windows-1251, shift_jis or gbk", name)
		}
		if e != unicode.UTF8 {
			decoder = e.NewDecoder()
		}
	}
	buffered := bufio.NewReader(r)
	head, err := buffered.Peek(len("\ufeff"))
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if decoder == transform.Nop && !HasByteOrderMark(string(head)) {
		return buffered, nil // a decoder with nothing to do would still copy every byte twice
	}
	// The transformer reads 4 KiB at a time, which is too little for a system call.
	return transform.NewReader(bufio.NewReaderSize(buffered, 32<<10), unicode.BOMOverride(decoder)), nil
}

// HasByteOrderMark reports whether text starts with a mark that [Decode] would remove.
func HasByteOrderMark(text string) bool {
	return strings.HasPrefix(text, "\ufeff") || strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff")
}
