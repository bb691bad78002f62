//go:build !unix

package kernel

import (
	"slices"
	"testing"
)

func guarded[E int | int8 | uint8 | int32 | Float](_ *testing.T, s []E, _ bool) []E {
	return slices.Clone(s)
}
