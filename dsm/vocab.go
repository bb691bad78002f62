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
	index  labelIndex // nil only if there are no labels
}

// NewVocab returns a vocabulary with the given labels, in order. A repeated
// label is an error.
func NewVocab(labels []string) (*Vocab, error) {
	if len(labels) > math.MaxInt32 {
		return nil, fmt.Errorf("dsm: %d labels pass the limit of %d", len(labels), math.MaxInt32)
	}
	index, i := indexLabels(labels, slotsFor(len(labels)))
	if i >= 0 {
		return nil, fmt.Errorf("dsm: label %q is at both position %d and position %d", labels[i], slices.Index(labels, labels[i]), i)
	}
	return &Vocab{slices.Clone(labels), index}, nil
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
	if v.Len() == 0 {
		return 0, false
	}
	_, i := v.index.find(v.labels, label, hashLabel(label))
	return max(i, 0), i >= 0
}

// Equal reports whether v and w hold the same labels in the same order.
func (v *Vocab) Equal(w *Vocab) bool {
	return v == w || v != nil && w != nil && slices.Equal(v.labels, w.labels)
}

// intern returns the position of a label, adding it if it is new. It is for
// vocabularies that are still being built.
func (v *Vocab) intern(label string) int32 {
	if size := slotsFor(len(v.labels) + 1); size > len(v.index) {
		v.index, _ = indexLabels(v.labels, size)
	}
	hash := hashLabel(label)
	slot, i := v.index.find(v.labels, label, hash)
	if i < 0 {
		i = len(v.labels)
		*slot = v.index.entry(hash, i)
		v.labels = append(v.labels, strings.Clone(label)) // a copy does not pin the line that the label was cut from
	}
	return int32(i)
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
