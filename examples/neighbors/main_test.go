package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestCommentsAreSeparatedFromCode(t *testing.T) {
	got := commentsIn([]byte("// one\n// two\nvar s = \"// no\" // three\n"))
	if want := " one\n two\n\n three\n"; !strings.HasPrefix(got, want) || strings.Contains(got, "no") {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOwnText(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pets.txt")
	if err := os.WriteFile(path, []byte("the cat drinks milk\nthe dog drinks milk\na cat sleeps\na dog sleeps\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	for _, args := range [][]string{{path}, {path, "cat"}} {
		var out strings.Builder
		if err := run(t.Context(), &out, args); err != nil || !regexp.MustCompile(`\ncat +dog `).MatchString(out.String()) {
			t.Errorf("%q: %v\n%s", args, err, &out)
		}
	}
}
