package dsm

import (
	"context"
	"fmt"
	"slices"
	"unsafe"

	"github.com/semspace/semspace/internal/npz"
)

// elements are the values of an Array, whatever their type.
type elements interface {
	data(shape []int) npz.Data
	// identity is the same for elements of one type in the same memory.
	identity(shape []int) arrayIdentity
	checkFinite() error
}

type arrayIdentity struct {
	first  unsafe.Pointer
	layout string
}

type elementsOf[T Element] []T

func (e elementsOf[T]) data(shape []int) npz.Data { return npz.Numbers(e, shape...) }

func (e elementsOf[T]) identity(shape []int) arrayIdentity {
	if len(e) == 0 {
		e = nil // where an empty slice points is an accident
	}
	return arrayIdentity{unsafe.Pointer(unsafe.SliceData(e)), fmt.Sprintf("%T %d %v", e, len(e), shape)}
}

func (e elementsOf[T]) checkFinite() error {
	if k := slices.IndexFunc(e, func(v T) bool { return v*0 != 0 }); k >= 0 {
		return fmt.Errorf("element %d is %v, but values must be finite", k, e[k])
	}
	return nil
}

// readArray reads a member of an archive in the element type that it has there.
func readArray(ctx context.Context, archive *npz.Archive, member string) (Array, error) {
	stored, err := archive.Open(member)
	if err != nil {
		return Array{}, err
	}
	a := Array{shape: stored.Shape}
	switch fmt.Sprintf("%c%d", stored.Kind, stored.Width) {
	case "f4":
		a.values, err = readElements[float32](ctx, stored)
	case "u1":
		a.values, err = readElements[uint8](ctx, stored)
	case "i4":
		a.values, err = readElements[int32](ctx, stored)
	case "i8":
		a.values, err = readElements[int64](ctx, stored)
	default:
		a.values, err = readElements[float64](ctx, stored)
	}
	return a, err
}

func readElements[T Element](ctx context.Context, stored *npz.Array) (elementsOf[T], error) {
	return npz.Read[T](ctx, stored)
}
