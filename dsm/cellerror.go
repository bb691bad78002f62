package dsm

import (
	"fmt"
	"strconv"

	"gonum.org/v1/gonum/mat"
)

// A CellError reports a cell whose value cannot be used.
type CellError struct {
	Row, Col int // counted from 0
	Value    float64
	Reason   string // the rule that the value breaks

	labels labelling
}

// NewCellError returns an error about the value in row i and column j of a. Its
// message uses the labels of a, if it has any.
func NewCellError(a mat.Matrix, i, j int, value float64, reason string) *CellError {
	return &CellError{Row: i, Col: j, Value: value, Reason: reason, labels: labelsOf(a)}
}

func (e *CellError) Error() string {
	name := func(labels *Vocab, i int) string {
		if labels == nil {
			return strconv.Itoa(i)
		}
		return strconv.Quote(labels.Label(i))
	}
	origin := ""
	if e.labels.rowLabels == nil || e.labels.colLabels == nil {
		origin = " (counted from 0)"
	}
	return fmt.Sprintf("the cell in row %s, column %s%s is %v: %s",
		name(e.labels.rowLabels, e.Row), name(e.labels.colLabels, e.Col), origin, e.Value, e.Reason)
}

func (l labelling) notFinite(i, j int, value float64) error {
	return &CellError{Row: i, Col: j, Value: value, Reason: "values must be finite", labels: l}
}
