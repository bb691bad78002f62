package main

import (
	"context"
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/semspace/semspace/bench/internal/harness"
)

// goText is the comments in the Go distribution's source, one block to a line. Nothing
// is tuned on it, and it has no fixed size because it changes with each release.
var goText = &harness.Input{File: "go.txt", Build: buildGoComments}

func buildGoComments(ctx context.Context, path string, _ []string) error {
	root, err := exec.CommandContext(ctx, "go", "env", "GOROOT").Output()
	if err != nil {
		return fmt.Errorf("go env GOROOT: %w", err)
	}
	source := os.DirFS(filepath.Join(strings.TrimSpace(string(root)), "src"))
	var text []byte
	harness.Do(fs.WalkDir(source, ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case d.IsDir() && d.Name() == "testdata": // much of it is not valid Go
			return fs.SkipDir
		case !d.IsDir() && strings.HasSuffix(name, ".go"):
			code := harness.Must(fs.ReadFile(source, name))
			file := harness.Must(parser.ParseFile(token.NewFileSet(), name, code, parser.ParseComments|parser.SkipObjectResolution))
			for _, block := range file.Comments {
				text = appendWords(text, []byte(block.Text()))
			}
		}
		return ctx.Err()
	}))
	return os.WriteFile(path, text, 0o666)
}
