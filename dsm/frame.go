package dsm

import (
	"errors"
	"fmt"
	"slices"
)

// A frame is one side of a combination of matrices.
type frame struct {
	len     int
	labels  *Vocab
	targets [][]int32 // for each matrix, the place of each line; nil if they stay where they are
	stacked bool      // no two lines share a place
}

// A placer finds the frame for one side of each matrix.
type placer func(sides []side) (frame, error)

func sidesOf(matrices []*Matrix, cols bool) []side {
	sides := make([]side, len(matrices))
	for p, m := range matrices {
		sides[p] = side{m, cols}
	}
	return sides
}

func (f frame) place(matrix, line int) int {
	if target := f.targets[matrix]; target != nil {
		return int(target[line])
	}
	return line
}

// collect returns the sums of the values that meet in each place and, if these
// agree everywhere, the values themselves.
func (f frame) collect(values [][]float64) (sums, shared []float64) {
	sums, shared = make([]float64, f.len), make([]float64, f.len)
	seen, agree := make([]bool, f.len), true
	for p := range values {
		for i, v := range values[p] {
			to := f.place(p, i)
			agree = agree && (!seen[to] || shared[to] == v)
			sums[to], shared[to], seen[to] = sums[to]+v, v, true
		}
	}
	if !agree {
		return sums, nil
	}
	return sums, shared
}

// labelledAlike reports whether the sides have labels. It is an error if only
// some have, not counting those that have no lines.
func labelledAlike(sides []side) (bool, error) {
	with := slices.IndexFunc(sides, func(s side) bool { return s.labels().Len() > 0 })
	without := slices.IndexFunc(sides, func(s side) bool { return s.labels().Len() < s.len() })
	if with >= 0 && without >= 0 {
		return false, fmt.Errorf("dsm: matrix %d has %s labels but matrix %d has none", with+1, sides[0].name(), without+1)
	}
	return with >= 0, nil
}

// matchLines gives lines with one label, or else one position, the same place.
func matchLines(sides []side) (frame, error) {
	first := sides[0]
	other := slices.IndexFunc(sides, func(s side) bool { return s.len() != first.len() || !s.labels().Equal(first.labels()) })
	if other < 0 {
		return frame{len: first.len(), labels: first.labels(), targets: make([][]int32, len(sides))}, nil
	}
	labelled, err := labelledAlike(sides)
	if err != nil {
		return frame{}, err
	}
	if !labelled {
		return frame{}, fmt.Errorf("dsm: matrix 1 has %d %ss but matrix %d has %d, and there are no labels to match them by",
			first.len(), first.name(), other+1, sides[other].len())
	}
	return frameByName(sides, func(label string) string { return label }), nil
}

// stackLines gives every line a place of its own.
func stackLines(sides []side) (frame, error) {
	labelled, err := labelledAlike(sides)
	if err != nil {
		return frame{}, err
	}
	f := frame{targets: make([][]int32, len(sides)), stacked: true}
	var labels []string
	for p, s := range sides {
		if err := checkShape(f.len+s.len(), 0); err != nil {
			return frame{}, fmt.Errorf("dsm: the stack has too many %ss: %d", s.name(), f.len+s.len())
		}
		if f.len > 0 {
			f.targets[p] = make([]int32, s.len())
			for i := range f.targets[p] {
				f.targets[p][i] = int32(f.len + i)
			}
		}
		f.len, labels = f.len+s.len(), append(labels, s.labels().Labels()...)
	}
	if labelled {
		if f.labels, err = NewVocab(labels); err != nil {
			return frame{}, fmt.Errorf("%w of the stacked %ss; Add sums those with one label", err, sides[0].name())
		}
	}
	return f, nil
}

// renameLines gives lines with one new name the same place.
func renameLines(rename func(label string) string) placer {
	return func(sides []side) (frame, error) {
		if rename == nil {
			return frame{}, errors.New("dsm: the function that renames labels is nil")
		}
		return frameByName(sides, rename), nil
	}
}

func frameByName(sides []side, name func(label string) string) frame {
	f := frame{labels: &Vocab{index: make(labelIndex, slotsFor(sides[0].len()))}, targets: make([][]int32, len(sides))}
	for p, s := range sides {
		labels, target := s.labels(), make([]int32, s.len())
		for i := range target {
			if target[i] = f.labels.intern(name(labels.Label(i))); int(target[i]) != i {
				f.targets[p] = target
			}
		}
	}
	f.len = f.labels.Len()
	return f
}
