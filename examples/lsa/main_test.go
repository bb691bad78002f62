package main

import (
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
)

func TestSearchAndRelatives(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, fstest.MapFS{
		"bread.txt": {Data: []byte("Flour and yeast.\nA hot oven.")},
		"cake.txt":  {Data: []byte("Flour and sugar.\nA hot oven.")},
		"sail.txt":  {Data: []byte("Wind and a boat.")},
	}); err != nil {
		t.Fatal(err)
	}
	for want, args := range map[string][]string{`boat\n.*sail.txt`: {dir, "boat"}, `\n\S*bread.txt\n.*cake.txt`: {dir}} {
		var out strings.Builder
		if err := run(t.Context(), &out, args); err != nil || !regexp.MustCompile(want).MatchString(out.String()) {
			t.Errorf("%q: %v\n%s", args, err, &out)
		}
	}
}
