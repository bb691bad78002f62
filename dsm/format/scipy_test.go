package format_test

import (
	"bytes"
	"testing"

	"github.com/semspace/semspace/dsm/format"
	"github.com/semspace/semspace/internal/npz"
)

// FuzzSciPyArrays varies the arrays themselves, which an archive's checksums hide from FuzzNPZ.
func FuzzSciPyArrays(f *testing.F) {
	for layout := range byte(5) {
		f.Add(layout, byte(2), byte(2), byte(1), []byte{0, 1, 2}, []byte{1, 0}, []byte{3, 4})
	}
	f.Fuzz(func(t *testing.T, layout, rows, cols, block byte, first, second, data []byte) {
		signed := func(b []byte) npz.Data {
			values := make([]int32, len(b))
			for k, v := range b {
				values[k] = int32(int8(v))
			}
			return npz.Numbers(values)
		}
		name, shape, side := []string{"csr", "csc", "coo", "bsr", "dia"}[layout%5], []int{len(data)}, int(block)+1
		switch name {
		case "bsr":
			shape, data = []int{len(data) / side, 1, side}, data[:len(data)/side*side]
		case "dia":
			shape, data = []int{len(data) / side, side}, data[:len(data)/side*side]
		}
		var file bytes.Buffer
		archive := npz.NewWriter(&file)
		for member, array := range map[string]npz.Data{
			"format": npz.Bytes(name), "shape": signed([]byte{rows, cols}), "data": npz.Numbers(data, shape...),
			"indptr": signed(first), "offsets": signed(first), "row": signed(first), "indices": signed(second), "col": signed(second),
		} {
			must(0, archive.Add(t.Context(), member, array))
		}
		must(0, archive.Close(""))
		if v, err := format.Read(t.Context(), &file, options{}); err == nil {
			if r, c := v.Dims(); r != int(rows) || c != int(cols) {
				t.Errorf("got %d × %d", r, c)
			}
		}
	})
}
