package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/semspace/semspace/bench/internal/harness"
)

// dictText is the dict corpus: the entries of the GNU Collaborative International
// Dictionary of English and the synsets of Princeton's WordNet, one to a line.
var dictText = &harness.Input{File: "dict.txt", Build: buildDict}

// Where Debian's packages put the dictionaries, below the root.
const (
	gcideFile     = "usr/share/dictd/gcide.dict.dz"
	wordnetPrefix = "usr/share/wordnet/data."
)

func buildDict(ctx context.Context, path string, _ []string) error {
	root := "/"
	if !exists(root+gcideFile) || !exists(root+wordnetPrefix+"noun") {
		root = filepath.Join(filepath.Dir(path), "debian")
		if err := unpackDebian(ctx, root, "dict-gcide", "wordnet-base"); err != nil {
			return fmt.Errorf("install Debian's dict-gcide and wordnet-base, "+
				"or copy dict.txt into the cache's inputs folder from a machine that has them: %w", err)
		}
	}
	packed := harness.Must(os.ReadFile(filepath.Join(root, gcideFile)))
	text := appendGCIDE(nil, harness.Must(io.ReadAll(harness.Must(gzip.NewReader(bytes.NewReader(packed))))))
	for _, part := range []string{"noun", "verb", "adj", "adv"} {
		text = appendWordNet(text, harness.Must(os.ReadFile(filepath.Join(root, wordnetPrefix+part))))
	}
	const wantLines, wantTokens = 243_915, 5_986_039
	lines := bytes.Count(text, []byte("\n"))
	if tokens := lines + bytes.Count(text, []byte(" ")); lines != wantLines || tokens != wantTokens {
		return fmt.Errorf("got %d lines and %d tokens, want %d and %d", lines, tokens, wantLines, wantTokens)
	}
	return os.WriteFile(path, text, 0o666)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// unpackDebian puts the files of Debian packages below root, which needs no privileges.
func unpackDebian(ctx context.Context, root string, packages ...string) error {
	run := func(program string, args ...string) error {
		cmd := exec.CommandContext(ctx, program, args...)
		cmd.Dir = root
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", program, err, out)
		}
		return nil
	}
	if err := os.MkdirAll(root, 0o777); err != nil {
		return err
	}
	if err := run("apt-get", append([]string{"download"}, packages...)...); err != nil {
		return err
	}
	for _, archive := range harness.Must(fs.Glob(os.DirFS(root), "*.deb")) {
		if err := run("dpkg-deb", "--extract", archive, "."); err != nil {
			return err
		}
	}
	return nil
}

// appendGCIDE adds a line for each entry of the dictionary. An entry starts with an
// unindented line after an empty one.
func appendGCIDE(text, dictionary []byte) []byte {
	// Pronunciations stand between backslashes, etymologies and sources in brackets.
	asides := regexp.MustCompile(`\\[^\n\\]*\\|\[[^]]*]`)
	var entry []byte
	flush := func() {
		text = appendWords(text, asides.ReplaceAllLiteral(entry, []byte(" ")))
		entry = entry[:0]
	}
	for line := range bytes.Lines(dictionary) {
		if line[0] > ' ' && bytes.HasSuffix(entry, []byte("\n\n")) {
			flush()
		}
		entry = append(entry, line...)
	}
	flush()
	return text
}

// appendWordNet adds a line for each synset of a WordNet data file: its words, then its gloss.
func appendWordNet(text, data []byte) []byte {
	for line := range bytes.Lines(data) {
		if line[0] == ' ' { // the licence
			continue
		}
		// OFFSET FILE TYPE COUNT, then COUNT times WORD SENSE, then pointers, "|" and the gloss.
		record, gloss, _ := bytes.Cut(line, []byte("|"))
		fields := bytes.Fields(record)
		var synset []byte
		for i := range harness.Must(strconv.ParseInt(string(fields[3]), 16, 0)) {
			word, _, _ := bytes.Cut(fields[4+2*i], []byte("(")) // an adjective's position, as in "galore(ip)"
			synset = append(append(synset, word...), ' ')
		}
		text = appendWords(text, append(synset, gloss...))
	}
	return text
}

// appendWords adds the runs of ASCII letters in passage as one line in lower case,
// unless there are none.
func appendWords(text, passage []byte) []byte {
	words := bytes.FieldsFunc(passage, func(r rune) bool { return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') })
	if len(words) == 0 {
		return text
	}
	return append(append(text, bytes.ToLower(bytes.Join(words, []byte(" ")))...), '\n')
}
