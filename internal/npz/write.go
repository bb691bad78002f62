package npz

import (
	"archive/zip"
	"context"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"unsafe"

	"github.com/semspace/semspace/internal/mem"
)

// Data is an array that is ready to be written. It refers to its elements
// without copying them.
type Data struct {
	header Header
	bytes  []byte
}

// Numbers returns values as an array of the given shape, the last index varying
// fastest. With no shape it has one dimension.
func Numbers[T Number](values []T, shape ...int) Data {
	h := headerOf[T]()
	if h.Shape = shape; len(shape) == 0 {
		h.Shape = []int{len(values)}
	}
	return Data{h, mem.Bytes(values)}
}

// Bytes returns s as a scalar of NumPy's type bytes.
func Bytes(s string) Data { return Data{Header{Kind: 'S', Width: len(s)}, []byte(s)} }

func headerOf[T Number]() Header {
	h := Header{Kind: 'i', Width: int(unsafe.Sizeof(T(0))), bigEndian: hostIsBigEndian}
	switch any(T(0)).(type) {
	case float32, float64:
		h.Kind = 'f'
	case uint8:
		h.Kind = 'u'
	}
	return h
}

// Write writes d as a .npy file.
func (d Data) Write(ctx context.Context, w io.Writer) error {
	if err := d.check(); err != nil {
		return err
	}
	return writeParts(ctx, w, d.header.encode(), d.bytes)
}

func (d Data) check() error {
	if h := d.header; h.Len()*h.Width != len(d.bytes) || slices.ContainsFunc(h.Shape, func(side int) bool { return side < 0 }) {
		return fmt.Errorf("%d elements do not fill an array of shape %v", len(d.bytes)/h.Width, h.Shape)
	}
	return nil
}

func writeParts(ctx context.Context, w io.Writer, parts ...[]byte) error {
	for _, part := range parts {
		for piece := range slices.Chunk(part, 16*chunk) {
			if err := ctx.Err(); err != nil {
				return err
			}
			if _, err := w.Write(piece); err != nil {
				return err
			}
		}
	}
	return nil
}

// A Writer writes a .npz archive whose members are uncompressed and start at
// multiples of 64 bytes. The same members give the same bytes.
type Writer struct {
	zip    *zip.Writer
	offset int64
}

// NewWriter starts an archive.
func NewWriter(w io.Writer) *Writer { return &Writer{zip: zip.NewWriter(w)} }

// Add writes an array that NumPy will find under the given name.
func (w *Writer) Add(ctx context.Context, name string, d Data) error {
	if err := d.check(); err != nil {
		return fmt.Errorf("array %q: %w", name, err)
	}
	return w.AddFile(ctx, name+suffix, d.header.encode(), d.bytes)
}

// AddFile writes a member that holds the given parts, one after another.
func (w *Writer) AddFile(ctx context.Context, name string, parts ...[]byte) error {
	const (
		localHeader = 30     // bytes before a member's name
		paddingID   = 0xd935 // the extra field of Android's zipalign: its length, the alignment, zeros
		paddingMin  = 6
		zipVersion  = 20
		firstDate   = 1<<5 | 1 // 1 January 1980
	)
	h := &zip.FileHeader{Name: name, CreatorVersion: zipVersion, ReaderVersion: zipVersion}
	h.ModifiedDate = firstDate //nolint:staticcheck // CreateRaw ignores Modified
	for _, part := range parts {
		h.CRC32 = crc32.Update(h.CRC32, crc32.IEEETable, part)
		h.UncompressedSize64 += uint64(len(part))
	}
	h.CompressedSize64 = h.UncompressedSize64
	w.offset += int64(localHeader + len(name) + paddingMin)
	padding := -w.offset & (alignment - 1)
	w.offset += padding + int64(h.CompressedSize64)
	for _, field := range []uint16{paddingID, uint16(2 + padding), alignment} {
		h.Extra = binary.LittleEndian.AppendUint16(h.Extra, field)
	}
	h.Extra = append(h.Extra, make([]byte, padding)...)
	out, err := w.zip.CreateRaw(h)
	if err != nil {
		return err
	}
	return writeParts(ctx, out, parts...)
}

// Close ends the archive with the given comment, which may be empty.
func (w *Writer) Close(comment string) error {
	if err := w.zip.SetComment(comment); err != nil {
		return err
	}
	return w.zip.Close()
}
