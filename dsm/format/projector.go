package format

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
)

const projectorConfig = `embeddings {
  tensor_name: "vectors"
  tensor_path: "vectors.tsv"
  metadata_path: "metadata.tsv"
}
`

// WriteProjector exports the rows of a to a folder, which it creates, for
// TensorBoard's embedding projector: vectors.tsv, the row labels in
// metadata.tsv, and projector_config.pbtxt. Column labels are not shown there.
func WriteProjector(ctx context.Context, dir string, a mat.Matrix) error {
	if v, ok := a.(dsm.Vectors); ok {
		// The projector takes a tab for a second column, and skips a blank line.
		if err := checkLabels(v.RowLabels(), "\t\r\n"); err != nil {
			return err
		}
		for _, label := range v.RowLabels().Labels() {
			if strings.TrimSpace(label) == "" {
				return fmt.Errorf("%w: the projector skips the blank label %q", ErrLabels, label)
			}
		}
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	o := WriteOptions{Format: Table, Header: No, LabelColumn: No, RowLabels: filepath.Join(dir, "metadata.tsv"), DropLabels: true}
	if err := WriteFile(ctx, filepath.Join(dir, "vectors.tsv"), a, o); err != nil {
		return err
	}
	return createFile(ctx, filepath.Join(dir, "projector_config.pbtxt"), func(w io.Writer) error {
		_, err := io.WriteString(w, projectorConfig)
		return err
	}, nil)
}
