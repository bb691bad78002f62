package atomicfile_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"

	"github.com/semspace/semspace/internal/atomicfile"
)

// A write that fails leaves nothing behind.
func ExampleWrite() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	err = atomicfile.Write(context.Background(), filepath.Join(dir, "out"), func(w io.Writer) error {
		fmt.Fprint(w, "half of it")
		return io.ErrUnexpectedEOF
	})
	files, _ := os.ReadDir(dir)
	fmt.Println(errors.Is(err, io.ErrUnexpectedEOF), len(files))
	// Output: true 0
}
