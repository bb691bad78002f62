package main

import (
	"slices"
	"strconv"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/format"
)

// targets carry the classes that start the rows of an SVMlight file, and are no
// part of its matrix, from the input of a call to its output.
type targets struct {
	rows   []string // nil once the rows are no longer those that were read
	matter bool     // some target is not the 0 that is written in place of none
}

func (t *targets) add(rows []string) {
	t.rows = append(t.rows, rows...)
	t.matter = t.matter || slices.ContainsFunc(rows, func(target string) bool { return target != "0" })
}

func (t *targets) fit(v dsm.Vectors) bool {
	rows, _ := v.Dims()
	return t.matter && len(t.rows) == rows
}

// follow returns cut(v), and keeps the targets of the rows that are left.
func (t *targets) follow(v dsm.Vectors, cut func(dsm.Vectors) (dsm.Vectors, error)) (_ dsm.Vectors, err error) {
	m, sparse := v.(*dsm.Matrix)
	if !sparse || !t.fit(v) {
		t.rows = nil
		return cut(v)
	}
	labels := m.RowLabels()
	if labels == nil {
		numbers := make([]string, len(t.rows))
		for i := range numbers {
			numbers[i] = strconv.Itoa(i)
		}
		if labels, err = dsm.NewVocab(numbers); err != nil {
			return nil, err
		}
	}
	if v, err = m.WithLabels(labels, m.ColLabels()); err == nil {
		v, err = cut(v)
	}
	if err != nil {
		return nil, err
	}
	left := v.RowLabels().Labels()
	for k, label := range left {
		i, _ := labels.Index(label)
		left[k] = t.rows[i]
	}
	if t.rows = left; m.RowLabels() == nil {
		return v.(*dsm.Matrix).WithLabels(nil, v.ColLabels())
	}
	return v, nil
}

// placeTargets has the targets written with v, or warns that they cannot be.
func (o *output) placeTargets(v dsm.Vectors) {
	switch t := &o.console.targets; {
	case !t.matter:
	case o.options.Format != format.SVMlight:
		o.console.warn("the SVMlight targets are left out, since only svmlight has a place for them")
	case t.fit(v):
		o.options.Targets = t.rows
	default:
		o.console.warn("the SVMlight targets are written as 0, since the rows are not those that had them")
	}
}
