package svd

import (
	"fmt"
	"math"
	"slices"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/linalg"
)

// An axis is the rows or the columns of the input. Singular vectors are zero
// where those are empty, so they are computed and stored only for the rest.
type axis struct {
	size   int
	labels *dsm.Vocab
	used   []int32 // rising; nil if all are
}

func (a axis) check(name string) error {
	switch {
	case a.size <= 0:
		return fmt.Errorf("the matrix is empty: it has no %s", name)
	case a.size > math.MaxInt32:
		return fmt.Errorf("the matrix has %d %s, past the limit of %d", a.size, name, math.MaxInt32)
	case a.labels != nil && a.labels.Len() != a.size:
		return fmt.Errorf("the matrix has %d labels for %d %s", a.labels.Len(), a.size, name)
	}
	for i, at := range a.used {
		if at < 0 || int(at) >= a.size || i > 0 && at <= a.used[i-1] {
			return fmt.Errorf("the list of used %s is out of order or range", name)
		}
	}
	return nil
}

// stored returns the number of positions in use.
func (a axis) stored() int {
	if a.used == nil {
		return a.size
	}
	return len(a.used)
}

// position returns where the i-th stored row lies in the input.
func (a axis) position(i int) int {
	if a.used == nil {
		return i
	}
	return int(a.used[i])
}

// find is the inverse of position.
func (a axis) find(position int) (i int, ok bool) {
	if a.used == nil {
		return position, true
	}
	return slices.BinarySearch(a.used, int32(position))
}

// expand returns a copy of the stored rows, with zero rows between them.
func (a axis) expand(stored dense) dense {
	all := linalg.NewDense[float64](a.size, stored.Cols)
	for i := range stored.Rows {
		copy(all.Row(a.position(i)), stored.Row(i))
	}
	return all
}
