// Package textio turns files and streams into text that parsers can share out:
// it undoes compression, decodes to UTF-8 and cuts the result at line ends.
package textio

import (
	"bufio"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

// A codec is one kind of compression.
type codec struct {
	name     string
	suffixes []string
	begins   func(head string) bool
	reader   func(io.Reader) (io.ReadCloser, error)
	writer   func(io.Writer) (io.WriteCloser, error) // nil if it can only be read
}

// headLength is the number of bytes that tell the codecs apart.
const headLength = 10

var codecs = []codec{
	{
		name: "gzip", suffixes: []string{".gz", ".gzip"},
		begins: func(head string) bool { return strings.HasPrefix(head, "\x1f\x8b\x08") },
		reader: func(r io.Reader) (io.ReadCloser, error) { return gzip.NewReader(r) },
		writer: func(w io.Writer) (io.WriteCloser, error) { return gzip.NewWriter(w), nil },
	},
	{
		name: "bzip2", suffixes: []string{".bz2"},
		begins: func(head string) bool { // text can begin with BZh, so look for a block or the end mark too
			return len(head) == headLength && head[:3] == "BZh" && (head[4:] == "1AY&SY" || head[4:] == "\x17rE8P\x90")
		},
		reader: func(r io.Reader) (io.ReadCloser, error) { return io.NopCloser(bzip2.NewReader(r)), nil },
	},
	{
		name: "xz", suffixes: []string{".xz"},
		begins: func(head string) bool { return strings.HasPrefix(head, "\xfd7zXZ\x00") },
		reader: func(r io.Reader) (io.ReadCloser, error) {
			z, err := xz.NewReader(r)
			return io.NopCloser(z), err
		},
		writer: func(w io.Writer) (io.WriteCloser, error) { return xz.NewWriter(w) },
	},
	{
		name: "zstd", suffixes: []string{".zst", ".zstd"},
		begins: func(head string) bool { // pzstd begins with a skippable frame
			return strings.HasPrefix(head, "\x28\xb5\x2f\xfd") || strings.HasPrefix(head, "\x50\x2a\x4d\x18")
		},
		reader: func(r io.Reader) (io.ReadCloser, error) {
			z, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(1<<31))
			if err != nil {
				return nil, err
			}
			return z.IOReadCloser(), nil
		},
		writer: func(w io.Writer) (io.WriteCloser, error) { return zstd.NewWriter(w, zstd.WithEncoderConcurrency(1)) },
	},
}

// Open opens a file and undoes its compression, as [Decompress] does.
func Open(path string) (io.ReadCloser, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	r, err := Decompress(f)
	if err != nil {
		f.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return openFile{r, f}, nil
}

type openFile struct {
	io.ReadCloser
	file *os.File
}

func (f openFile) Close() error { return errors.Join(f.ReadCloser.Close(), f.file.Close()) }

// Decompress returns the contents of r with gzip, bzip2, xz or zstd undone.
// It goes by the first bytes, so it serves streams without a name, and passes
// any other data through. Closing the result does not close r.
func Decompress(r io.Reader) (io.ReadCloser, error) {
	buffered := bufio.NewReader(r)
	head, err := buffered.Peek(headLength)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	for _, c := range codecs {
		if c.begins(string(head)) {
			z, err := c.reader(buffered)
			if err != nil {
				return nil, fmt.Errorf("reading %s data: %w", c.name, err)
			}
			return decompressor{z, c.name}, nil
		}
	}
	return io.NopCloser(buffered), nil
}

// A decompressor names its codec in errors. That also keeps a truncated stream
// from passing for the io.ErrUnexpectedEOF of a short io.ReadFull.
type decompressor struct {
	io.ReadCloser
	name string
}

func (d decompressor) Read(p []byte) (int, error) {
	n, err := d.ReadCloser.Read(p)
	if err != nil && err != io.EOF { //nolint:errorlint // only a bare io.EOF is a clean end
		err = errors.New("reading " + d.name + " data: " + err.Error())
	}
	return n, err
}

// Compress returns a writer that compresses into w as the suffix of name asks:
// .gz, .xz or .zst. Any other name passes the data through, but .bz2 is an
// error. Closing the result flushes it and does not close w.
func Compress(w io.Writer, name string) (io.WriteCloser, error) {
	switch c := codecOf(name); {
	case c == nil:
		return plainWriter{w}, nil
	case c.writer == nil:
		return nil, fmt.Errorf("%s can be read but not written: use .gz, .xz or .zst", c.name)
	default:
		return c.writer(w)
	}
}

type plainWriter struct{ io.Writer }

func (plainWriter) Close() error { return nil }

// TrimCompression returns name without a compression suffix, in any letter case.
func TrimCompression(name string) string {
	if codecOf(name) == nil {
		return name
	}
	return strings.TrimSuffix(name, filepath.Ext(name))
}

// CompressedNames returns name with each compression suffix in turn.
func CompressedNames(name string) (names []string) {
	for _, c := range codecs {
		for _, suffix := range c.suffixes {
			names = append(names, name+suffix)
		}
	}
	return names
}

func codecOf(name string) *codec {
	suffix := strings.ToLower(filepath.Ext(name))
	for i := range codecs {
		if slices.Contains(codecs[i].suffixes, suffix) {
			return &codecs[i]
		}
	}
	return nil
}
