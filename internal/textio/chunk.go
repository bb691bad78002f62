package textio

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"iter"
	"slices"
)

// ChunkSize is the default size of a chunk: long enough to hide the cost of
// handing it to a worker, and short enough to stay in that worker's cache.
const ChunkSize = 256 << 10

// A Chunk is a run of whole lines. Whether the stream ends its lines with LF,
// CRLF or CR, here each ends with LF, and so does the last.
type Chunk struct {
	Data []byte
	Line int // the number of the first line, from 1
}

// Lines yields each line of c, without its end, with its number.
func (c Chunk) Lines() iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		for n, rest := c.Line, c.Data; len(rest) > 0; n++ {
			var line []byte
			if line, rest, _ = bytes.Cut(rest, []byte{'\n'}); !yield(n, line) {
				return
			}
		}
	}
}

// A Chunker cuts a stream into chunks. Lines may have any length.
type Chunker struct {
	R    io.Reader
	Size int // the bytes to read for a chunk; 0 means ChunkSize
	// Cut, if set, replaces the rule that a chunk ends with the last line end. It
	// returns how much of data makes a chunk, or 0 to see more.
	Cut func(data []byte) int

	rest    []byte // read, but not yet handed out
	lines   int    // line ends handed out
	afterCR bool   // the last byte read was a CR
	open    bool   // the last byte read was not a line end
	err     error
}

// Next returns the next chunk, or io.EOF after the last. The chunk reuses the
// memory of buf, which may be nil or the Data of an earlier chunk.
func (c *Chunker) Next(buf []byte) (Chunk, error) {
	buf, c.rest = append(buf[:0], c.rest...), c.rest[:0]
	for want := cmp.Or(c.Size, ChunkSize); ; want = len(buf) + 1 { // doubling keeps a long line linear
		if buf = c.fill(buf, len(buf)+want); c.err != nil {
			break
		}
		if n := c.cut(buf); n > 0 {
			c.rest = append(c.rest, buf[n:]...)
			return c.chunk(buf[:n]), nil
		}
	}
	if !errors.Is(c.err, io.EOF) {
		return Chunk{}, c.err
	}
	if c.open {
		buf, c.open = append(buf, '\n'), false
	}
	if len(buf) == 0 {
		return Chunk{}, io.EOF
	}
	return c.chunk(buf), nil
}

func (c *Chunker) cut(data []byte) int {
	if c.Cut != nil {
		return c.Cut(data)
	}
	return bytes.LastIndexByte(data, '\n') + 1
}

func (c *Chunker) chunk(data []byte) Chunk {
	first := c.lines + 1
	c.lines += bytes.Count(data, []byte{'\n'})
	return Chunk{data, first}
}

// fill reads until buf is size bytes long or the stream ends. It grows buf as
// data arrives, so that a short stream costs little.
func (c *Chunker) fill(buf []byte, size int) []byte {
	for len(buf) < size && c.err == nil {
		if len(buf) == cap(buf) {
			buf = slices.Grow(buf, min(size-len(buf), max(3*len(buf), 4<<10)))
		}
		var n int
		free := buf[len(buf):min(size, cap(buf))]
		if n, c.err = c.R.Read(free); n > 0 {
			buf = buf[:len(buf)+c.unifyLineEnds(free[:n])]
		}
	}
	return buf
}

// unifyLineEnds turns CRLF and CR into LF in place, and returns the new length.
func (c *Chunker) unifyLineEnds(data []byte) int {
	n, rest, last := 0, data, data[len(data)-1]
	for len(rest) > 0 {
		if c.afterCR && rest[0] == '\n' {
			rest = rest[1:]
		}
		var line []byte
		line, rest, c.afterCR = bytes.Cut(rest, []byte{'\r'})
		if len(line) == len(data) {
			n = len(data)
			break
		}
		if n += copy(data[n:], line); c.afterCR {
			data[n] = '\n'
			n++
		}
	}
	c.open = last != '\r' && last != '\n'
	return n
}
