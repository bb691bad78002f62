package textio

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/semspace/semspace/internal/parallel"
)

func TestCompressionRoundTrip(t *testing.T) {
	text := strings.Repeat("BZh9 is how this text begins\n", 5000)
	for _, name := range []string{"a.txt", "a.txt.gz", "a.txt.XZ", "a.txt.zst"} {
		var packed bytes.Buffer
		w, err := Compress(&packed, name)
		if err != nil {
			t.Fatal(err)
		}
		_, err = io.WriteString(w, text)
		path := filepath.Join(t.TempDir(), "unnamed")
		if err := errors.Join(err, w.Close(), os.WriteFile(path, packed.Bytes(), 0o600)); err != nil {
			t.Fatal(err)
		}
		r, err := Open(path)
		if err != nil {
			t.Fatal(err)
		}
		got, err := io.ReadAll(r)
		if err := errors.Join(err, r.Close()); err != nil || string(got) != text || TrimCompression(name) != "a.txt" {
			t.Errorf("%s: read %d of %d bytes, error %v, trimmed to %s", name, len(got), len(text), err, TrimCompression(name))
		}
		if name == "a.txt" {
			continue
		}
		for _, length := range []int{packed.Len() / 2, packed.Len() - 1} {
			if r, err = Decompress(bytes.NewReader(packed.Bytes()[:length])); err == nil {
				_, err = io.ReadAll(r)
			}
			if err == nil {
				t.Errorf("%s cut to %d of %d bytes was read without error", name, length, packed.Len())
			}
		}
	}
	if _, err := Compress(io.Discard, "a.bz2"); err == nil {
		t.Error("writing bzip2 gave no error")
	}
}

func TestDecode(t *testing.T) {
	for _, c := range []struct{ in, encoding, want string }{
		{"caf\xc3", "", "caf\xc3"},
		{"caf\xc3", "UTF-8", "caf\xc3"},
		{"\xef\xbb\xbfcaf\xc3", "", "caf\xc3"},
		{"caf\xe9", "latin1", "café"},
		{"\xff\xfea\x00\xe9\x00", "latin1", "aé"},
		{"\xfe\xff\x00a", "", "a"},
		{"", "", ""},
	} {
		r, err := Decode(strings.NewReader(c.in), c.encoding)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := io.ReadAll(r); err != nil || string(got) != c.want {
			t.Errorf("%q as %q = %q, %v; want %q", c.in, c.encoding, got, err, c.want)
		}
	}
	if _, err := Decode(nil, "klingon"); err == nil {
		t.Error("an unknown encoding gave no error")
	}
}

func FuzzChunker(f *testing.F) {
	for _, text := range []string{"", "a", "\r", "a\r\nb\rc\n\nd", "\r\r\n\n\r", "a long line\r\nb\r\n"} {
		for size := range uint8(6) {
			f.Add(text, size)
		}
	}
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		var want, got []string
		for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)) {
			want = append(want, fmt.Sprint(len(want)+1, " ", strings.TrimSuffix(line, "\n")))
		}
		c := &Chunker{R: iotest.HalfReader(strings.NewReader(text)), Size: int(size)}
		err := Parse(parallel.WithWorkers(t.Context(), 3), c, func(_ int, c Chunk) (lines []string, _ error) {
			for n, line := range c.Lines() {
				lines = append(lines, fmt.Sprint(n, " ", string(line)))
			}
			return lines, nil
		}, func(lines []string) error {
			got = append(got, lines...)
			return nil
		})
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	})
}

func TestParseReportsTheFirstError(t *testing.T) {
	parse := func(ctx context.Context, r io.Reader) error {
		return Parse(parallel.WithWorkers(ctx, 4), &Chunker{R: r, Size: 2}, func(_ int, c Chunk) (int, error) {
			if c.Line >= 50 {
				return 0, fmt.Errorf("line %d", c.Line)
			}
			return 0, nil
		}, func(int) error { return nil })
	}
	for range 20 {
		if err := parse(t.Context(), strings.NewReader(strings.Repeat("x\n", 100))); err == nil || err.Error() != "line 50" {
			t.Fatalf("got %v, want line 50", err)
		}
	}
	if err := parse(t.Context(), iotest.ErrReader(io.ErrClosedPipe)); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("a failed read gave %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := parse(ctx, strings.NewReader("x")); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled call gave %v", err)
	}
}

func BenchmarkDecodeAndChunk(b *testing.B) {
	text := bytes.Repeat([]byte("a line of about the usual length, with no more to say\n"), 200_000)
	b.SetBytes(int64(len(text)))
	var chunk Chunk
	for b.Loop() {
		r, err := Decode(bytes.NewReader(text), "")
		for c := (Chunker{R: r}); err == nil; {
			chunk, err = c.Next(chunk.Data)
		}
	}
}
