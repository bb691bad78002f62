package format

import (
	"context"
	"io"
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
// repository's for docword.NAME.txt, and gensim's for any other.
func uciVocabulary(path string) string {
	if path == "" {
		return ""
	}
	dir, name := filepath.Split(textio.TrimCompression(path))
	if rest, ok := strings.CutPrefix(name, uciPrefix); ok {
		return dir + "vocab." + rest
	}
	return dir + name + ".vocab"
}
