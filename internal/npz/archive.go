package npz

import (
	"archive/zip"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strings"

	"github.com/klauspost/compress/flate"
)

// suffix ends the name of each member that is an array.
const suffix = ".npy"

// An Archive is an open .npz file. It is safe for concurrent use.
type Archive struct {
	r     io.ReaderAt
	zip   *zip.Reader
	files map[string]*zip.File
}

// OpenArchive reads the directory of a .npz file.
func OpenArchive(r io.ReaderAt, size int64) (*Archive, error) {
	z, err := zip.NewReader(r, size)
	if errors.Is(err, zip.ErrFormat) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, fmt.Errorf("not a .npz file, or one that is damaged or cut short: %w", err)
	} else if err != nil {
		return nil, err
	}
	a := &Archive{r: r, zip: z, files: make(map[string]*zip.File, len(z.File))}
	left := uint64(size)
	for _, f := range z.File {
		if a.files[f.Name] != nil {
			return nil, fmt.Errorf("the file is damaged: it has two members named %q", f.Name)
		}
		if f.CompressedSize64 > left {
			return nil, errors.New("the file is damaged: its members claim more bytes than it has")
		}
		a.files[f.Name], left = f, left-f.CompressedSize64
	}
	return a, nil
}

// Comment returns the comment of the archive.
func (a *Archive) Comment() string { return a.zip.Comment }

// Names returns the names of the arrays, in the order of the file.
func (a *Archive) Names() []string {
	var names []string
	for _, f := range a.zip.File {
		if name, ok := strings.CutSuffix(f.Name, suffix); ok {
			names = append(names, name)
		}
	}
	return names
}

// Has reports whether there is an array of the given name.
func (a *Archive) Has(name string) bool { return a.HasFile(name + suffix) }

// HasFile reports whether there is a member of the given full name.
func (a *Archive) HasFile(name string) bool { return a.files[name] != nil }

// Open reads the header of the named array.
func (a *Archive) Open(name string) (*Array, error) {
	m, err := a.open(name + suffix)
	if err != nil {
		return nil, err
	}
	size := int64(-1)
	if m.stored != nil {
		size = m.stored.Size()
	}
	array, err := Open(m, size)
	if err != nil {
		return nil, m.describe(err)
	}
	array.member = m
	return array, nil
}

// ReadFile returns the verified contents of a member of at most limit bytes.
func (a *Archive) ReadFile(name string, limit int64) ([]byte, error) {
	m, err := a.open(name)
	if err != nil {
		return nil, err
	}
	if size := m.file.UncompressedSize64; size > uint64(limit) {
		return nil, m.describe(fmt.Errorf("its %d bytes pass the limit of %d", size, limit))
	}
	contents, err := io.ReadAll(io.LimitReader(m, limit))
	if err == nil {
		err = m.verify()
	}
	return contents, m.describe(err)
}

func (a *Archive) open(name string) (*member, error) {
	f := a.files[name]
	if f == nil {
		return nil, fmt.Errorf("the file has no member %q", name)
	}
	m := &member{file: f}
	offset, err := f.DataOffset()
	if err != nil {
		return nil, m.describe(fmt.Errorf("the file is damaged: %w", err))
	}
	raw := io.NewSectionReader(a.r, offset, int64(f.CompressedSize64))
	switch f.Method {
	case zip.Store:
		m.r, m.stored = raw, raw
	case zip.Deflate:
		m.r = flate.NewReader(raw)
	default:
		return nil, m.describe(fmt.Errorf("zip compression method %d is not supported", f.Method))
	}
	return m, nil
}

// A member reads one file of an archive and sums its bytes. The readers of
// archive/zip do so too, but skip a checksum of zero and cannot work in parallel.
type member struct {
	file   *zip.File
	r      io.Reader
	stored *io.SectionReader // nil if the member is compressed
	read   int64
	sum    uint32
}

func (m *member) Read(p []byte) (int, error) {
	n, err := m.r.Read(p)
	m.read, m.sum = m.read+int64(n), crc32.Update(m.sum, crc32.IEEETable, p[:n])
	return n, err
}

// verify checks that all of the member has been read, and read right.
func (m *member) verify() error {
	if m != nil && (uint64(m.read) != m.file.UncompressedSize64 || m.sum != m.file.CRC32) {
		return errors.New("the file is damaged: the checksum does not match")
	}
	return nil
}

// describe adds the member's name to an error.
func (m *member) describe(err error) error {
	if m == nil || err == nil {
		return err
	}
	return fmt.Errorf("member %q: %w", m.file.Name, err)
}
