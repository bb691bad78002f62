// Package npz reads and writes NumPy's files: a .npy holds one array, and a
// .npz is a zip archive of them.
//
// Reading takes every real number type, either byte order and either element
// order. It never allocates more than a small multiple of the bytes that have
// arrived, whatever a header claims, and verifies the checksum of what it reads.
package npz

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// Magic starts every .npy file.
const Magic = "\x93NUMPY"

const (
	alignment     = 64      // of the elements within a file
	longestHeader = 1 << 16 // NumPy itself stops at 10,000 bytes
)

// A Header describes an array.
type Header struct {
	Kind  byte  // NumPy's code: 'f' float, 'i' signed, 'u' unsigned, 'b' bool, 'S' bytes, 'U' text
	Width int   // bytes in one element
	Shape []int // empty for a scalar

	bigEndian bool
	fortran   bool // the first index varies fastest
}

var hostIsBigEndian = binary.NativeEndian.Uint16([]byte{0, 1}) == 1

// Len returns the number of elements.
func (h Header) Len() int {
	n := 1
	for _, side := range h.Shape {
		n *= side
	}
	return n
}

// encode returns the start of a version 1.0 file, padded so that the elements are aligned.
func (h Header) encode() []byte {
	order, width := '<', h.Width
	switch {
	case h.Kind == 'S' || width == 1:
		order = '|'
	case h.bigEndian:
		order = '>'
	}
	if h.Kind == 'U' {
		width /= 4
	}
	var shape strings.Builder
	for _, side := range h.Shape {
		fmt.Fprintf(&shape, "%d,", side)
	}
	dict := fmt.Sprintf("{'descr': '%c%c%d', 'fortran_order': False, 'shape': (%s), }", order, h.Kind, width, &shape)
	const framing = len(Magic) + 4 + len("\n")
	dict += strings.Repeat(" ", -(framing+len(dict))&(alignment-1)) + "\n"
	return append(binary.LittleEndian.AppendUint16([]byte(Magic+"\x01\x00"), uint16(len(dict))), dict...)
}

// readHeader consumes the start of a .npy file and also returns its length.
func readHeader(r io.Reader) (Header, int, error) {
	start := make([]byte, len(Magic)+6)
	read := len(Magic) + 4
	if _, err := io.ReadFull(r, start[:read]); err != nil {
		return Header{}, 0, cutShort(err, "within its header")
	}
	if string(start[:len(Magic)]) != Magic {
		return Header{}, 0, errors.New("not a NumPy array: it does not start with \\x93NUMPY")
	}
	switch version := start[len(Magic)]; version {
	case 1:
	case 2, 3: // the length has four bytes
		if _, err := io.ReadFull(r, start[read:]); err != nil {
			return Header{}, 0, cutShort(err, "within its header")
		}
		read = len(start)
	default:
		return Header{}, 0, fmt.Errorf("version %d of the .npy format is unknown", version)
	}
	length := binary.LittleEndian.Uint32(start[len(Magic)+2:])
	if length > longestHeader {
		return Header{}, 0, fmt.Errorf("the array's header claims %d bytes, past the limit of %d", length, longestHeader)
	}
	dict := make([]byte, length)
	if _, err := io.ReadFull(r, dict); err != nil {
		return Header{}, 0, cutShort(err, "within its header")
	}
	h, err := parseHeader(string(dict))
	return h, read + len(dict), err
}

// The header is a Python dictionary with these three keys, in any order.
var (
	descrKey   = regexp.MustCompile(`['"]descr['"]\s*:\s*(?:['"]([<>|=]?)([a-zA-Z])(\d*)[^'"]*['"]|\[)`)
	fortranKey = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	shapeKey   = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([^)]*)\)`)
)

func parseHeader(dict string) (Header, error) {
	descr, fortran, shape := descrKey.FindStringSubmatch(dict), fortranKey.FindStringSubmatch(dict), shapeKey.FindStringSubmatch(dict)
	if descr == nil || fortran == nil || shape == nil {
		return Header{}, fmt.Errorf("the array's header lacks its type, order or shape: %.100q", dict)
	}
	h := Header{fortran: fortran[1] == "True", bigEndian: descr[1] == ">" || descr[1] != "<" && hostIsBigEndian}
	if err := h.parseType(descr[2], descr[3]); err != nil {
		return Header{}, err
	}
	size := max(h.Width, 8) // elements may be widened on reading
	for field := range strings.FieldsSeq(strings.ReplaceAll(shape[1], ",", " ")) {
		side, err := strconv.Atoi(strings.TrimSuffix(field, "L")) // Python 2 marked long integers
		if err != nil || side < 0 || side > math.MaxInt/size {
			return Header{}, fmt.Errorf("the array's shape (%.100s) is impossible", shape[1])
		}
		h.Shape, size = append(h.Shape, side), size*max(side, 1)
	}
	return h, nil
}

func (h *Header) parseType(kind, digits string) error {
	switch kind {
	case "":
		return errors.New("the array holds records with named fields, not plain numbers")
	case "c":
		return errors.New("the array holds complex values; only real ones can be read")
	case "O":
		return errors.New("the array holds pickled Python objects, which cannot be read")
	}
	width, err := strconv.ParseInt(digits, 10, 28)
	h.Kind, h.Width = kind[0], int(width)
	switch kind + digits {
	case "b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8":
		return nil
	}
	if err != nil || kind != "S" && kind != "U" {
		return fmt.Errorf("the array's element type %.20q is not supported", kind+digits)
	}
	if kind == "U" {
		h.Width *= 4
	}
	return nil
}

// cutShort says where the data ended, if that is what err reports.
func cutShort(err error, where string) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("the array ends %s: %w", where, io.ErrUnexpectedEOF)
	}
	return err
}
