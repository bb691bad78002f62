package main

import (
	"errors"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/semspace/semspace/dsm"
)

func TestTheModelLearnsNewWords(t *testing.T) {
	path := filepath.Join(t.TempDir(), "model.npz")
	var out strings.Builder
	feed := func(text string, args ...string) error {
		return run(t.Context(), strings.NewReader(text), &out, append([]string{path}, args...))
	}
	err := errors.Join(feed("flour and yeast\nflour and sugar\na hot oven", "monday"), feed("wind and a boat\na boat in the wind", "tuesday", "boat"))
	if err != nil || !regexp.MustCompile(`5 documents.*\n\nboat\n.*tuesday:`).MatchString(out.String()) {
		t.Errorf("%v\n%s", err, &out)
	}
	if err := feed("flour and yeast", "monday"); !errors.Is(err, dsm.ErrKnownRow) {
		t.Errorf("the same name again: %v", err)
	}
}
