package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
)

func TestTopicsOfAFolder(t *testing.T) {
	dir, picture := t.TempDir(), filepath.Join(t.TempDir(), "topics.svg")
	if err := os.CopyFS(dir, fstest.MapFS{
		"bread.txt":   {Data: []byte("The flour, the yeast, the flour.\nThe oven and the flour and the yeast.")},
		"rolls.txt":   {Data: []byte("The flour and the yeast.\nThe oven and the flour.")},
		"regatta.txt": {Data: []byte("The sail and the wind.\nThe sail, the mast and the wind.")},
		"storm.txt":   {Data: []byte("The wind, the sail, the mast and the sail.")},
	}); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	err := run(t.Context(), &out, []string{dir, "2", picture})
	if want := `^flour yeast oven.*\n.*bread.txt\nsail wind mast.*\n.*regatta.txt\n$`; err != nil || !regexp.MustCompile(want).MatchString(out.String()) {
		t.Errorf("%v\n%s", err, &out)
	}
	if svg, err := os.ReadFile(picture); err != nil || !strings.Contains(string(svg), ">mast<") {
		t.Errorf("the picture lacks a word: %v", err)
	}
}
