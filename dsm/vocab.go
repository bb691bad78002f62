package dsm

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A Vocab names the rows or the columns of a matrix. It is immutable, and its
// labels are distinct strings of any bytes.
//
// A nil *Vocab stands for no labels: it is empty, and calls each position by
// its number.
type Vocab struct {
	labels []string
	index  map[string]int32
}

// NewVocab returns a vocabulary with the given labels, in order. A repeated
// label is an error.
func NewVocab(labels []string) (*Vocab, error) {
	if len(labels) > math.MaxInt32 {
		return nil, fmt.Errorf("dsm: %d labels pass the limit of %d", len(labels), math.MaxInt32)
	}
	v := &Vocab{labels: slices.Clone(labels), index: make(map[string]int32, len(labels))}
	for i, label := range labels {
		if v.index[label] = int32(i); len(v.index) <= i {
			return nil, fmt.Errorf("dsm: label %q is at both position %d and position %d", label, slices.Index(labels, label), i)
		}
	}
	return v, nil
}

// Len returns the number of labels.
func (v *Vocab) Len() int {
	if v == nil {
		return 0
	}
	return len(v.labels)
}

// Label returns the label at position i.
func (v *Vocab) Label(i int) string {
	if v == nil {
		return strconv.Itoa(i)
	}
	return v.labels[i]
}

// Labels returns a copy of the labels, in order.
func (v *Vocab) Labels() []string {
	if v == nil {
		return nil
	}
	return slices.Clone(v.labels)
}

// Index returns the position of a label and whether it is present.
func (v *Vocab) Index(label string) (int, bool) {
	if v == nil {
		return 0, false
	}
	i, ok := v.index[label]
	return int(i), ok
}

// Equal reports whether v and w hold the same labels in the same order.
func (v *Vocab) Equal(w *Vocab) bool {
	return v == w || v != nil && w != nil && slices.Equal(v.labels, w.labels)
}

// intern returns the position of a label, adding it if it is new. It is for
// vocabularies that are still being built.
func (v *Vocab) intern(label string) int32 {
	i, ok := v.index[label]
	if !ok {
		if v.index == nil {
			v.index = make(map[string]int32)
		}
		label = strings.Clone(label) // a copy does not pin the line that the label was cut from
		i = int32(len(v.labels))
		v.index[label] = i
		v.labels = append(v.labels, label)
	}
	return i
}

// labelling is the pair of vocabularies of a Matrix or a Space.
type labelling struct{ rowLabels, colLabels *Vocab }

// RowLabels returns the labels of the rows, or nil if they have none.
func (l labelling) RowLabels() *Vocab { return l.rowLabels }

// ColLabels returns the labels of the columns, or nil if they have none.
func (l labelling) ColLabels() *Vocab { return l.colLabels }

func (l labelling) fits(rows, cols int) error {
	if l.rowLabels != nil && l.rowLabels.Len() != rows {
		return fmt.Errorf("dsm: %d labels for %d rows", l.rowLabels.Len(), rows)
	}
	if l.colLabels != nil && l.colLabels.Len() != cols {
		return fmt.Errorf("dsm: %d labels for %d columns", l.colLabels.Len(), cols)
	}
	return nil
}
