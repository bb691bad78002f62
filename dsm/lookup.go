package dsm

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// An UnknownLabelError reports a word that names no row.
type UnknownLabelError struct {
	Label       string
	Suggestions []string // close spellings that do name rows, the closest first
}

func (e *UnknownLabelError) Error() string {
	if len(e.Suggestions) == 0 {
		return fmt.Sprintf("unknown word %q", e.Label)
	}
	quoted := make([]string, len(e.Suggestions))
	for i, s := range e.Suggestions {
		quoted[i] = strconv.Quote(s)
	}
	return fmt.Sprintf("unknown word %q; did you mean %s?", e.Label, strings.Join(quoted, " or "))
}

// FindRow returns the number of the row of v with the given label. Rows without
// labels go by their numbers, from 0. If there is no such row the error is an
// [*UnknownLabelError]. Finding its suggestions takes a pass over the labels, so
// use [Vocab.Index] where misses are common.
func FindRow(v Vectors, label string) (int, error) {
	labels := v.RowLabels()
	if labels == nil {
		rows, _ := v.Dims()
		if i, err := strconv.Atoi(label); err == nil && 0 <= i && i < rows {
			return i, nil
		}
		return 0, fmt.Errorf("%w: the rows have no labels and go by their numbers, 0 to %d", &UnknownLabelError{Label: label}, rows-1)
	}
	if i, ok := labels.Index(label); ok {
		return i, nil
	}
	return 0, &UnknownLabelError{Label: label, Suggestions: labels.closeSpellings(label)}
}

// closeSpellings returns the labels that are fewest edits from word, whatever
// their case. Earlier labels win ties, since a corpus lists frequent words first.
func (v *Vocab) closeSpellings(word string) []string {
	const (
		mostSuggestions = 3
		mostEdits       = 2
		longestWord     = 100 // edit distance is quadratic in length
	)
	word = strings.ToLower(word)
	length := utf8.RuneCountInString(word)
	if length > longestWord {
		return nil
	}
	reach := min(mostEdits, (length+1)/2)
	var byEdits [mostEdits + 1][]string
	for _, label := range v.labels {
		if n := utf8.RuneCountInString(label); n < length-reach || n > length+reach {
			continue
		}
		if edits := levenshtein.ComputeDistance(word, strings.ToLower(label)); edits <= reach {
			byEdits[edits] = append(byEdits[edits], label)
		}
	}
	var closest []string
	for _, labels := range byEdits {
		closest = append(closest, labels...)
	}
	return closest[:min(len(closest), mostSuggestions)]
}
