package format

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/mem"
	"github.com/semspace/semspace/internal/table"
	"github.com/semspace/semspace/internal/textio"
)

const (
	// maxLine is the size in bytes of the longest line.
	maxLine = table.MaxRecord
	// topSize is how much of a stream can be seen without consuming it.
	topSize = 16 << 10
)

var errLongLine = fmt.Errorf("the line passes the limit of %d MiB", maxLine>>20)

// A source is a decompressed stream on its way to a reader.
type source struct {
	ReadOptions
	*bufio.Reader
	io.Closer
	file *io.SectionReader // the bytes as they are stored, if they are in a regular file
	size int64             // their number, or 0

	head   []byte // lines that nextLine has read and the body is to start with
	lines  int    // the lines above head
	parsed int64  // the bytes of the body that have been collected
}

func openSource(ctx context.Context, r io.Reader, o ReadOptions) (*source, error) {
	s := &source{ReadOptions: o}
	if file, ok := r.(*os.File); ok {
		info, err := file.Stat()
		if at, seekErr := file.Seek(0, io.SeekCurrent); err == nil && seekErr == nil && info.Mode().IsRegular() {
			s.size = max(0, info.Size()-at)
			s.file = io.NewSectionReader(file, at, s.size)
		}
	}
	plain, err := textio.Decompress(&meter{ctx: ctx, r: r, total: s.size})
	if err != nil {
		return nil, err
	}
	s.Reader, s.Closer = bufio.NewReaderSize(plain, topSize), plain
	return s, nil
}

// A meter reports the progress of reading, and ends it when its context is done.
type meter struct {
	ctx         context.Context
	r           io.Reader
	done, total int64
}

func (m *meter) Read(p []byte) (int, error) {
	if err := m.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := m.r.Read(p)
	m.done += int64(n)
	dsm.Report(m.ctx, dsm.Progress{Stage: "read", Done: m.done, Total: m.total})
	return n, err
}

// top returns the start of what is left, without consuming it.
func (s *source) top() ([]byte, error) {
	top, err := s.Peek(topSize)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return top, err
}

// decode turns the rest of the stream into UTF-8.
func (s *source) decode() error {
	text, err := textio.Decode(s.Reader, s.Encoding)
	if err != nil {
		return err
	}
	s.Reader = bufio.NewReaderSize(text, topSize)
	top, err := s.top()
	if bytes.Count(top, []byte{0}) > len(top)/8 {
		return errors.New("this is not text: name its format or, if it is UTF-16, its encoding")
	}
	return err
}

// nextLine returns the next line that is not blank, or nil at the end. The line
// remains part of the body until dropHead is called.
func (s *source) nextLine() ([]byte, error) {
	for start := len(s.head); len(s.head) < maxLine; {
		c, err := s.ReadByte()
		ended := errors.Is(err, io.EOF)
		switch {
		case ended:
		case err != nil:
			return nil, err
		case c != '\n' && c != '\r':
			s.head = append(s.head, c)
			continue
		case c == '\r':
			if next, _ := s.Peek(1); string(next) == "\n" {
				_, _ = s.Discard(1)
			}
		}
		line := bytes.Trim(s.head[start:], " \t")
		if s.head = append(s.head, '\n'); len(line) > 0 || ended {
			return line, nil
		}
		start = len(s.head)
	}
	return nil, errLongLine
}

// dropHead consumes the first n bytes of the lines that nextLine has read.
func (s *source) dropHead(n int) {
	s.lines += bytes.Count(s.head[:n], []byte{'\n'})
	s.head = s.head[n:]
}

// headerLine consumes and returns the next line that is neither blank nor a comment.
func (s *source) headerLine(what string) ([]byte, error) {
	for {
		line, err := s.nextLine()
		if s.dropHead(len(s.head)); err != nil {
			return nil, err
		}
		if len(line) == 0 {
			return nil, fmt.Errorf("the file ends before %s", what)
		}
		if line[0] != '%' {
			return line, nil
		}
	}
}

// parseBody runs parse on the chunks of the rest of the text in parallel, and
// collect on the results in order. A batch is reused once it has been collected.
func parseBody[Batch any](ctx context.Context, s *source, parse func(*Batch, *scanner) error, collect func(*Batch) error) error {
	type result struct {
		batch Batch
		size  int
	}
	spare := sync.Pool{New: func() any { return new(result) }}
	chunks := &textio.Chunker{R: io.MultiReader(bytes.NewReader(s.head), s.Reader), Cut: func(data []byte) int {
		n := bytes.LastIndexByte(data, '\n') + 1
		if n == 0 && len(data) > maxLine {
			return len(data)
		}
		return n
	}}
	return textio.Parse(ctx, chunks, func(_ int, chunk textio.Chunk) (*result, error) {
		text := &scanner{text: chunk.Data, firstLine: s.lines + chunk.Line}
		if chunk.Data[len(chunk.Data)-1] != '\n' {
			return nil, text.errorf("%w", errLongLine)
		}
		r := spare.Get().(*result)
		r.size = len(chunk.Data)
		return r, parse(&r.batch, text)
	}, func(r *result) error {
		defer spare.Put(r)
		s.parsed += int64(r.size)
		return collect(&r.batch)
	})
}

// unclaimed stands for the number of values in a file that has no header.
const unclaimed = -1

// extend appends more to all. When it must grow, it makes room for what the
// rest of the file should hold at the rate so far, but for no more than is
// claimed. An honest file thus costs one allocation and a lying one little.
func extend[T mem.Number](s *source, all, more []T, claimed int) []T {
	need := len(all) + len(more)
	if need > cap(all) {
		room := 2 * need
		if 0 < s.parsed && s.parsed <= s.size {
			room = max(need+need/2, int(1.1*float64(need)*float64(s.size)/float64(s.parsed)))
		}
		if claimed >= need {
			room = min(room, claimed)
		}
		all = append(mem.Make[T](room)[:0], all...)
	}
	return append(all, more...)
}

// miscount reports a file that does not hold what its header says.
func miscount(found, claimed int, what string) error {
	if found > claimed {
		return fmt.Errorf("the file holds more than the %d %s that its header promises", claimed, what)
	}
	return fmt.Errorf("the file ends after %d of the %d %s that its header promises", found, claimed, what)
}

// readAll returns the rest of the stream.
func (s *source) readAll() ([]byte, error) {
	all := bytes.NewBuffer(mem.Make[uint8](int(s.size) + bytes.MinRead)[:0])
	_, err := all.ReadFrom(s.Reader)
	return all.Bytes(), err
}
