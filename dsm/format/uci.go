package format

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/textio"
)

const uciPrefix = "docword."

func readUCI(ctx context.Context, s *source) (dsm.Vectors, error) {
	var sizes []int
	for _, what := range []string{"documents", "words", "entries"} {
		size, err := s.sizeLine(1, "the number of "+what)
		if err != nil {
			return nil, err
		}
		sizes = append(sizes, size...)
	}
	return readCoordinates(ctx, s, coordinateLayout{rows: sizes[0], cols: sizes[1], entries: sizes[2]})
}

func writeUCI(ctx context.Context, w io.Writer, out *output) error {
	return writeCoordinates(ctx, w, out, "", '\n')
}

// uciVocabulary returns the customary path of the words of a UCI file: the UCI
// repository's for docword.NAME.txt, and gensim's for any other. It has the
// compression of the file, so that x.uci and x.uci.gz each have their own.
func uciVocabulary(path string) string {
	if path == "" {
		return ""
	}
	plain := textio.TrimCompression(path)
	dir, name := filepath.Split(plain)
	if rest, ok := strings.CutPrefix(name, uciPrefix); ok {
		return dir + "vocab." + rest + path[len(plain):]
	}
	return plain + ".vocab" + path[len(plain):]
}

// findUCIVocabulary returns the path of the words that a UCI file is read with,
// or "". A compressed file may have them uncompressed, as in the UCI repository.
func findUCIVocabulary(path string) string {
	own := uciVocabulary(path)
	for _, vocabulary := range []string{own, textio.TrimCompression(own)} {
		if _, err := os.Stat(vocabulary); err == nil {
			return vocabulary
		}
	}
	return ""
}

// placeUCIVocabulary returns the path for the words of a UCI file, or "" if it
// has none. It refuses to let this file or another be read with the wrong words.
func placeUCIVocabulary(ctx context.Context, path string, words *dsm.Vocab) (string, error) {
	if words == nil {
		if stale := findUCIVocabulary(path); stale != "" {
			return "", fmt.Errorf("the columns have no labels, but %s would be read as theirs; choose another name, or remove it", stale)
		}
		return "", nil
	}
	vocabulary := uciVocabulary(path)
	for _, other := range textio.CompressedNames(path) {
		if _, err := os.Stat(other); err != nil || cmp.Or(findUCIVocabulary(other), vocabulary) != vocabulary {
			continue
		}
		if old, err := readLabels(ctx, vocabulary, "", words.Len(), "columns"); err != nil || !old.Equal(words) {
			return "", fmt.Errorf("%s would be read with the words in %s, which are not its own; choose another name", other, vocabulary)
		}
	}
	return vocabulary, nil
}
