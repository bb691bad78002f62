package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
)

func TestTableAndPlots(t *testing.T) {
	dir := t.TempDir()
	text := "my car burns petrol\nmy auto burns petrol\nthe cat drinks milk\nthe dog drinks water\na tree grows tall\n"
	if err := os.CopyFS(dir, fstest.MapFS{
		"text.txt":   {Data: []byte(strings.Repeat(text, 5))},
		"pairs.txt":  {Data: []byte("car auto 9\ncat dog 7\ncar tree 1\ncat lynx 8\n")},
		"index.noun": {Data: []byte("car n 1 0 1 1 1\nauto n 1 0 1 1 1\ncat n 1 0 1 1 2\ndog n 1 0 1 1 3\ntree n 1 0 1 1 4\n")},
		"index.verb": {}, "index.adj": {}, "index.adv": {},
	}); err != nil {
		t.Fatal(err)
	}
	s := study{ratings: filepath.Join(dir, "pairs.txt"), wordnet: dir, plots: filepath.Join(dir, "plots"), questions: 1}
	var out strings.Builder
	err := s.run(t.Context(), &out, []string{filepath.Join(dir, "text.txt")})
	plots, _ := os.ReadDir(s.plots)
	if err != nil || len(plots) != 10 || !regexp.MustCompile(`(?s)unreduced +\d+ +100.0% +1.000 .*1 missing`).MatchString(out.String()) {
		t.Errorf("%v, with %d plots:\n%s", err, len(plots), &out)
	}
}
