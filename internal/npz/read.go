package npz

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"unsafe"

	"github.com/semspace/semspace/internal/mem"
)

// Number is a type that elements can be read as or written from.
type Number interface {
	uint8 | int32 | int64 | int | float32 | float64
}

// chunk is the number of bytes handled at a time; it fits the second-level cache.
const chunk = 1 << 18

// An Array is an array whose header has been read. Its elements can be read
// once, with [Read] or [Array.Text].
type Array struct {
	Header
	body    io.Reader
	present bool    // the elements are known to be there, so room for all can be made at once
	member  *member // nil outside an archive
}

// Open reads the header of a .npy file of size bytes, or -1 if that is unknown.
func Open(r io.Reader, size int64) (*Array, error) {
	h, length, err := readHeader(r)
	if err != nil {
		return nil, err
	}
	if need, have := int64(h.Len()*h.Width), size-int64(length); size >= 0 && need > have {
		return nil, cutShort(io.EOF, fmt.Sprintf("after %d of the %d bytes that its shape %v needs", have, need, h.Shape))
	}
	return &Array{Header: h, body: r, present: size >= 0}, nil
}

// Read returns the elements of a as type T, the last index varying fastest.
// Floats are rounded if T is narrower. It is an error if T is an integer type
// that cannot hold an element, or if the checksum in an archive is wrong.
func Read[T Number](ctx context.Context, a *Array) ([]T, error) {
	want := headerOf[T]()
	if a.Kind == 'S' || a.Kind == 'U' {
		return nil, a.member.describe(errors.New("it holds text, not numbers"))
	}
	if a.Kind == 'f' && want.Kind != 'f' {
		return nil, a.member.describe(errors.New("it holds floats, not whole numbers"))
	}
	var values []T
	var err error
	if a.Kind == want.Kind && a.Width == want.Width && !a.swapped() && a.member != nil && a.member.stored != nil {
		values = mapRest[T](a.member, a.Len())
		mapped := values != nil
		if !mapped {
			values = mem.Make[T](a.Len())
		}
		err = a.member.readRest(ctx, mem.Bytes(values), mapped)
	} else {
		values, err = stream[T](ctx, a)
	}
	if err != nil {
		return nil, a.member.describe(err)
	}
	if a.fortran {
		values = toRowMajor(values, a.Shape)
	}
	return values, nil
}

// Text returns the elements of an array of bytes or text.
func (a *Array) Text(ctx context.Context) ([]string, error) {
	if a.Kind != 'S' && a.Kind != 'U' || len(a.Shape) > 1 || a.Width == 0 {
		return nil, a.member.describe(errors.New("it is not a string or a list of strings"))
	}
	bytes := *a
	bytes.Header = Header{Kind: 'u', Width: 1, Shape: []int{a.Len() * a.Width}}
	raw, err := Read[uint8](ctx, &bytes)
	if err != nil {
		return nil, err
	}
	texts := make([]string, 0, a.Len())
	for element := range slices.Chunk(raw, a.Width) {
		if a.Kind == 'U' {
			element = a.fromUTF32(element)
		}
		texts = append(texts, strings.TrimRight(string(element), "\x00"))
	}
	return texts, nil
}

func (h Header) swapped() bool { return h.Width > 1 && h.bigEndian != hostIsBigEndian }

// stream reads and converts the elements chunk by chunk.
func stream[T Number](ctx context.Context, a *Array) ([]T, error) {
	n, step := a.Len(), chunk/a.Width
	room := n
	if !a.present {
		room = min(n, step)
	}
	values, buffer := mem.Make[T](room), mem.Make[uint8](min(n, step)*a.Width)
	for lo := 0; lo < n; lo += step {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		hi := min(n, lo+step)
		raw := buffer[:(hi-lo)*a.Width]
		if got, err := io.ReadFull(a.body, raw); err != nil {
			return nil, cutShort(err, fmt.Sprintf("after %d of its %d elements", lo+got/a.Width, n))
		}
		if hi > len(values) {
			grown := mem.Make[T](min(n, 4*len(values)))
			copy(grown, values)
			values = grown
		}
		if err := decode(values[lo:hi], raw, a.Header); err != nil {
			return nil, err
		}
	}
	return values, a.member.verify()
}

func decode[T Number](to []T, raw []byte, h Header) error {
	if h.swapped() {
		for element := range slices.Chunk(raw, h.Width) {
			slices.Reverse(element)
		}
	}
	switch [2]int{int(h.Kind), h.Width} {
	case [2]int{'i', 1}:
		return convert[int8](to, raw)
	case [2]int{'i', 2}:
		return convert[int16](to, raw)
	case [2]int{'i', 4}:
		return convert[int32](to, raw)
	case [2]int{'i', 8}:
		return convert[int64](to, raw)
	case [2]int{'u', 2}:
		return convert[uint16](to, raw)
	case [2]int{'u', 4}:
		return convert[uint32](to, raw)
	case [2]int{'u', 8}:
		return convert[uint64](to, raw)
	case [2]int{'f', 2}:
		for k := range to {
			to[k] = T(fromHalf(binary.NativeEndian.Uint16(raw[2*k:])))
		}
		return nil
	case [2]int{'f', 4}:
		return convert[float32](to, raw)
	case [2]int{'f', 8}:
		return convert[float64](to, raw)
	}
	return convert[uint8](to, raw)
}

// convert reads raw, which must be aligned, as elements of type S.
func convert[S int8 | int16 | uint16 | uint32 | uint64 | Number, T Number](to []T, raw []byte) error {
	exact := headerOf[T]().Kind != 'f'
	for k, v := range unsafe.Slice((*S)(unsafe.Pointer(unsafe.SliceData(raw))), len(to)) {
		to[k] = T(v)
		if exact && (S(to[k]) != v || to[k] < 0 != (v < 0)) {
			return fmt.Errorf("the element %v is outside the range of %T", v, to[k])
		}
	}
	return nil
}

// fromHalf widens an IEEE 754 half-precision number.
func fromHalf(bits uint16) float32 {
	sign, rest := uint32(bits>>15)<<31, uint32(bits&0x7fff)<<13
	if bits&0x7c00 == 0x7c00 { // infinite or NaN
		return math.Float32frombits(sign | 0xff<<23 | rest)
	}
	return math.Float32frombits(sign|rest) * 0x1p112 // the exponents' biases differ by 112
}

// toRowMajor reorders elements whose first index varies fastest.
func toRowMajor[T Number](values []T, shape []int) []T {
	if len(shape) < 2 || len(values) == 0 {
		return values
	}
	rows, cols := shape[0], len(values)/shape[0]
	out := mem.Make[T](len(values))
	const band = 16 // rows whose cache lines stay in use together
	for lo := 0; lo < rows; lo += band {
		for j := range cols {
			for i, v := range values[j*rows+lo : j*rows+min(rows, lo+band)] {
				out[(lo+i)*cols+j] = v
			}
		}
	}
	if len(shape) > 2 {
		for row := range slices.Chunk(out, cols) {
			copy(row, toRowMajor(row, shape[1:]))
		}
	}
	return out
}
