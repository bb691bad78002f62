package linalg

import (
	"context"
	"math/bits"
	"slices"

	"github.com/semspace/semspace/internal/csr"
	"github.com/semspace/semspace/internal/mem"
	"github.com/semspace/semspace/internal/parallel"
)

// DropEmptyRows returns a without its empty rows, but for the first few if fewer
// than least would be left, and the rows kept. The list is nil if all are, as they
// are when few are empty.
func DropEmptyRows(a csr.Matrix[float64], least int) (csr.Matrix[float64], []int32) {
	spare := least
	for i := range a.Rows {
		spare -= min(1, a.Offsets[i+1]-a.Offsets[i])
	}
	if !worthDropping(max(least, least-spare), a.Rows) {
		return a, nil
	}
	kept, offsets := []int32{}, []int{0}
	for i := range a.Rows {
		if a.Offsets[i+1] == a.Offsets[i] {
			if spare--; spare < 0 {
				continue
			}
		}
		kept, offsets = append(kept, int32(i)), append(offsets, a.Offsets[i+1])
	}
	a.Rows, a.Offsets = len(kept), offsets
	return a, kept
}

// DropEmptyCols is [DropEmptyRows] for columns. Its memory follows the number of
// cells, however wide the matrix is.
func DropEmptyCols(ctx context.Context, a csr.Matrix[float64], least int) (csr.Matrix[float64], []int32, error) {
	var kept []int32
	var renumber func(j int32) int32
	if len(a.Columns) < a.Cols/64 {
		kept = padded(slices.Compact(slices.Sorted(slices.Values(a.Columns))), least)
		renumber = func(j int32) int32 {
			at, _ := slices.BinarySearch(kept, j)
			return int32(at)
		}
	} else {
		if kept = usedColumns(a); kept == nil {
			return a, nil, nil
		}
		kept = padded(kept, least)
		renumber = ranks(kept, a.Cols)
	}
	if !worthDropping(len(kept), a.Cols) {
		return a, nil, nil
	}
	old := a.Columns
	a.Cols, a.Columns = len(kept), mem.Make[int32](len(old))
	return a, kept, parallel.Range(ctx, len(old), 8*streamGrain, func(_, lo, hi int) error {
		for k := lo; k < hi; k++ {
			a.Columns[k] = renumber(old[k])
		}
		return nil
	})
}

// worthDropping weighs the rows or columns saved against renumbering the others.
func worthDropping(kept, all int) bool { return all-kept > all/8 }

// usedColumns returns nil once it has seen too many to drop the rest, which is usually soon.
func usedColumns(a csr.Matrix[float64]) []int32 {
	seen, left := make([]bool, a.Cols), a.Cols
	for _, j := range a.Columns {
		if !seen[j] {
			seen[j] = true
			if left--; !worthDropping(a.Cols-left, a.Cols) {
				return nil
			}
		}
	}
	used := make([]int32, 0, a.Cols-left)
	for j, ok := range seen {
		if ok {
			used = append(used, int32(j))
		}
	}
	return used
}

// padded adds the lowest missing numbers to a rising list until it is least long.
func padded(used []int32, least int) []int32 {
	all := append([]int32{}, used...)
	for j := int32(0); len(all) < least; j++ {
		if _, ok := slices.BinarySearch(used, j); !ok {
			all = append(all, j)
		}
	}
	if len(all) > len(used) {
		slices.Sort(all)
	}
	return all
}

// ranks returns the position of a number in a rising list, from a bit set that
// stays in the cache where a table would not.
func ranks(list []int32, limit int) func(int32) int32 {
	words, before := make([]uint64, limit/64+1), make([]int32, limit/64+1)
	for i, j := range slices.Backward(list) {
		words[j/64] |= 1 << (j % 64)
		before[j/64] = int32(i)
	}
	return func(j int32) int32 {
		return before[j>>6] + int32(bits.OnesCount64(words[j>>6]&(1<<(j&63)-1)))
	}
}
