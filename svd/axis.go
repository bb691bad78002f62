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

// storedAt is the inverse of position. It is -1 for a position that is not stored.
func (a axis) storedAt(position int) int {
	if a.used == nil && position < a.size {
		return position
	}
	if i, ok := slices.BinarySearch(a.used, int32(position)); ok {
		return i
	}
	return -1
}

// within returns where each stored position of a is stored in b, or -1. It goes
// by label if both have labels.
func (a axis) within(b axis) []int {
	stored := make([]int, a.stored())
	for i := range stored {
		position, ok := a.position(i), true
		if a.labels != nil && b.labels != nil {
			position, ok = b.labels.Index(a.labels.Label(position))
		}
		if stored[i] = -1; ok {
			stored[i] = b.storedAt(position)
		}
	}
	return stored
}

// stretched is within for an axis that extends old. It is nil if the stored
// positions of old simply come first.
func (a axis) stretched(old axis) []int {
	if a.used == nil {
		return nil
	}
	return axis{size: a.size, used: a.used}.within(old)
}

// extend returns the axis, with every position in use, that also has n more
// rows or columns, and where each of those lies. Unless both sides have labels
// they lie from position first on.
func (a axis) extend(n int, labels *dsm.Vocab, first int) (extended axis, positions []int, err error) {
	extended, positions = axis{size: a.size, labels: a.labels}, make([]int, n)
	if a.labels == nil || labels == nil {
		for i := range positions {
			positions[i] = first + i
		}
		if first+n < a.size || a.labels != nil && n != a.size {
			return a, nil, fmt.Errorf("the new rows have %d columns but the model has %d, and there are no labels to match them by", n, a.size)
		}
		extended.size = first + n
		return extended, positions, extended.check("rows or columns")
	}
	var fresh []string
	for i := range positions {
		var ok bool
		if positions[i], ok = a.labels.Index(labels.Label(i)); !ok {
			positions[i], fresh = a.size+len(fresh), append(fresh, labels.Label(i))
		}
	}
	if fresh != nil {
		extended.size += len(fresh)
		extended.labels, err = dsm.NewVocab(append(a.labels.Labels(), fresh...))
	}
	return extended, positions, err
}

// expand returns the stored rows with zero rows between them. It copies only if there are any.
func (a axis) expand(stored dense) dense {
	if a.used == nil {
		return stored
	}
	all := linalg.NewDense[float64](a.size, stored.Cols)
	for i, position := range a.used {
		copy(all.Row(int(position)), stored.Row(i))
	}
	return all
}

// spread returns a value for every position, given those of the stored ones.
func (a axis) spread(stored []float64, others float64) []float64 {
	all := slices.Repeat([]float64{others}, a.size)
	for i, value := range stored {
		all[a.position(i)] = value
	}
	return all
}
