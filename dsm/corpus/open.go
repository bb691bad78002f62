package corpus

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"unicode/utf8"

	"github.com/semspace/semspace/internal/textio"
)

// A job is a part of the corpus that one worker turns into tokens.
type job func(w *worker) error

// A feed hands out the jobs of an open input, in order, and then io.EOF. A job
// must be run by the worker that it was taken for, before that takes another.
type feed struct {
	next    func(w *worker) (job, error)
	closers []io.Closer
}

func (f *feed) close() {
	for _, c := range f.closers {
		c.Close() // nothing was written
	}
}

// A chunkFormat can be parsed a chunk at a time.
type chunkFormat struct {
	cut     func(data []byte) int          // as in textio.Chunker
	prepare func(c textio.Chunk) job       // called on each chunk in turn
	check   func(first textio.Chunk) error // if set, may turn the input down
	// scansAll says that the lexer sees every byte, and so notes invalid UTF-8
	// for less than a pass over the chunk would cost.
	scansAll bool
}

// An unfitError says why an input cannot hold the wanted text. That is no fault
// in a file that merely lies in a folder.
type unfitError string

func (e unfitError) Error() string { return string(e) }

// checkFormat reports whether the format has what the options ask of it.
func checkFormat(format Format, s *Source, o *Options) error {
	switch {
	case o.Kind == Dependency && format != CoNLLU:
		return unfitError(fmt.Sprintf("dependencies need the format %s, not %s", CoNLLU, format))
	case o.needsAnnotation() && format != CoNLLU && format != Vertical:
		return unfitError(fmt.Sprintf("lemmas and tags need the format %s or %s, not %s", CoNLLU, Vertical, format))
	case s.Field+s.IDField != "" && format != JSONLines && format != CSV:
		return unfitError(fmt.Sprintf("a field needs the format %s or %s, not %s", JSONLines, CSV, format))
	}
	return nil
}

// open opens a file or a stream.
func (r *reading) open(in *input) (_ *feed, err error) {
	format := in.source.formatOf(in.name)
	if err := checkFormat(format, in.source, r.options); err != nil {
		return nil, err
	}
	f := new(feed)
	defer func() {
		if err != nil {
			f.close()
		}
	}()
	stored := in.source.reader
	if stored == nil {
		file, err := os.Open(in.name)
		if err != nil {
			return nil, err
		}
		stored, f.closers = file, append(f.closers, file)
	}
	unpacked, err := textio.Decompress(meter{stored, &r.done})
	if err != nil {
		return nil, err
	}
	f.closers = append(f.closers, unpacked)
	text, err := textio.Decode(unpacked, in.source.Encoding)
	if err != nil {
		return nil, err
	}
	if !in.inMemory {
		text = &textOnly{r: text}
	}
	switch format {
	case CSV:
		f.next, err = tableJobs(in, text)
	case JSONLines:
		f.next = r.chunkJobs(in, text, jsonFormat(in))
	case CoNLLU:
		f.next = r.chunkJobs(in, text, conlluFormat(in, r.options))
	case Vertical:
		f.next = r.chunkJobs(in, text, verticalFormat(in, r.options))
	default:
		f.next = r.chunkJobs(in, text, plainFormat(in, r.options))
	}
	return f, err
}

func (r *reading) chunkJobs(in *input, text io.Reader, format chunkFormat) func(*worker) (job, error) {
	chunks := &textio.Chunker{R: text, Size: r.chunkSize, Cut: format.cut}
	started := false
	return func(w *worker) (job, error) {
		c, err := chunks.Next(w.chunk)
		if isEnd(err) && !started { // an empty file is still a document
			c, err = textio.Chunk{Data: w.chunk[:0], Line: 1}, nil
		}
		if err != nil {
			return nil, err
		}
		if started = true; c.Line == 1 && format.check != nil {
			if err := format.check(c); err != nil {
				return nil, err
			}
		}
		w.chunk = c.Data
		parse := format.prepare(c)
		return func(w *worker) error {
			w.stray = false
			err := parse(w)
			if in.source.Encoding == "" && (w.stray || !format.scansAll) && !utf8.Valid(c.Data) {
				for number, line := range c.Lines() {
					if !utf8.Valid(line) {
						return notUTF8(number)
					}
				}
			}
			return err
		}, nil
	}
}

func notUTF8(line int) error {
	return fmt.Errorf("line %d is not valid UTF-8: name the encoding, such as latin1, or name utf-8 to pass over stray bytes", line)
}

// A meter counts the bytes that are read through it.
type meter struct {
	r     io.Reader
	total *atomic.Int64
}

func (m meter) Read(p []byte) (int, error) {
	n, err := m.r.Read(p)
	m.total.Add(int64(n))
	return n, err
}

// sniffLength is how far into a file to look for signs that it is binary.
const sniffLength = 4000

// textOnly fails on its first read if the data is binary.
type textOnly struct {
	r       io.Reader
	checked bool
}

func (t *textOnly) Read(p []byte) (int, error) {
	if !t.checked {
		t.checked = true
		head := make([]byte, sniffLength)
		n, err := 0, error(nil)
		for read := 0; n < len(head) && err == nil; n += read {
			read, err = t.r.Read(head[n:])
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return 0, err
		}
		if head = head[:n]; isBinary(head) {
			return 0, unfitError("it is not text, or is UTF-16 whose encoding must be named")
		}
		if err != nil {
			t.r = bytes.NewReader(head)
		} else {
			t.r = io.MultiReader(bytes.NewReader(head), t.r)
		}
	}
	return t.r.Read(p)
}

// isBinary goes by control characters. Text may hold a stray one, but in other
// data about every tenth byte is one. PDF and zip files can begin with much text.
func isBinary(head []byte) bool {
	controls := 0
	for _, b := range head {
		controls += oneIf(b < '\t') + oneIf(b-0x0e < 0x1b-0x0e)
	}
	return controls > 1+len(head)/100 || bytes.HasPrefix(head, []byte("%PDF-")) || bytes.HasPrefix(head, []byte("PK\x03\x04"))
}
