package npz

import (
	"encoding/binary"
	"strings"
	"unicode/utf8"
)

// escape is added to a byte that is not valid UTF-8 to make it a code point, as
// Python's "surrogateescape" error handler does.
const escape = 0xdc00

// Strings returns texts as an array of str, each padded to the longest. It
// reports false if that takes more than limit bytes, or if a text ends in NUL,
// which NumPy would take for padding.
func Strings(texts []string, limit int) (Data, bool) {
	longest := 1
	for _, text := range texts {
		if strings.HasSuffix(text, "\x00") {
			return Data{}, false
		}
		if len(text) > longest {
			longest = max(longest, utf8.RuneCountInString(text))
		}
	}
	if len(texts) > limit/4/longest {
		return Data{}, false
	}
	points := make([]int32, len(texts)*longest)
	for i, text := range texts {
		to := points[i*longest:][:0]
		for at, r := range text {
			if r == utf8.RuneError && !strings.HasPrefix(text[at:], string(utf8.RuneError)) {
				r = escape + rune(text[at])
			}
			to = append(to, r)
		}
	}
	d := Numbers(points)
	d.header.Kind, d.header.Width, d.header.Shape = 'U', 4*longest, []int{len(texts)}
	return d, true
}

// fromUTF32 converts one element to UTF-8 in place.
func (h Header) fromUTF32(element []byte) []byte {
	var order binary.ByteOrder = binary.LittleEndian
	if h.bigEndian {
		order = binary.BigEndian
	}
	text := element[:0]
	for at := 0; at < len(element); at += 4 {
		if r := rune(order.Uint32(element[at:])); r&^0x7f == escape+0x80 {
			text = append(text, byte(r))
		} else {
			text = utf8.AppendRune(text, r)
		}
	}
	return text
}
