package main

import (
	"context"
	"fmt"
	"go/scanner"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// goComments returns the comments of each source file of the Go distribution.
func goComments(ctx context.Context) (texts []string, err error) {
	root, err := exec.CommandContext(ctx, "go", "env", "GOROOT").Output()
	if err != nil {
		return nil, fmt.Errorf("finding Go's source: %w", err)
	}
	files := os.DirFS(filepath.Join(strings.TrimSpace(string(root)), "src"))
	err = fs.WalkDir(files, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" {
			return err
		}
		if code, err := fs.ReadFile(files, path); err == nil { // a few folders are named like files
			texts = append(texts, commentsIn(code))
		}
		return nil
	})
	return texts, err
}

// commentsIn returns the comments in Go code, with a blank line wherever code comes between.
func commentsIn(code []byte) string {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(code)), code, nil, scanner.ScanComments)
	var text strings.Builder
	for previous := token.EOF; ; {
		_, kind, literal := s.Scan()
		switch {
		case kind == token.EOF:
			return strings.ToValidUTF8(text.String(), " ")
		case kind == token.COMMENT:
			text.WriteString(literal[len("//"):] + "\n")
		case previous == token.COMMENT:
			text.WriteByte('\n')
		}
		previous = kind
	}
}
