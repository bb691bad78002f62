package dsm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/semspace/semspace/internal/atomicfile"
	"github.com/semspace/semspace/internal/npz"
)

var (
	// ErrForeignFile reports a .npz file that semspace did not write. Package
	// format reads those of SciPy and NumPy.
	ErrForeignFile = errors.New("not a semspace file: it has no manifest")
	// ErrNoModel reports a file that holds vectors alone where a model is needed.
	ErrNoModel = errors.New("the file holds a matrix or vectors, not a model")
)

// SaveVectors writes a [*Matrix] or a [*Space], with its labels and marginals,
// to a .npz file. SciPy's load_npz opens a matrix, and NumPy finds a space under
// "vectors". The file is replaced only once the new one is complete.
func SaveVectors(ctx context.Context, path string, v Vectors) error {
	return atomicfile.Write(ctx, path, func(w io.Writer) error { return WriteVectors(ctx, w, v) })
}

// WriteVectors is [SaveVectors] for a stream.
func WriteVectors(ctx context.Context, w io.Writer, v Vectors) error {
	if _, _, err := shapeOf(v); err != nil {
		return err
	}
	return writeFile(ctx, w, v, nil)
}

// SaveModel writes a model, with every step of its pipeline, to a .npz file.
// Each step must be a [Recorder]. The file is replaced only once the new one is
// complete.
func SaveModel(ctx context.Context, path string, m Model) error {
	return atomicfile.Write(ctx, path, func(w io.Writer) error { return WriteModel(ctx, w, m) })
}

// WriteModel is [SaveModel] for a stream. If a step cannot be saved, nothing is written.
func WriteModel(ctx context.Context, w io.Writer, m Model) error {
	if isNil(m) {
		return errors.New("dsm: the model is nil")
	}
	return writeFile(ctx, w, m.Vectors(), m)
}

// LoadVectors returns the vectors in a file of [SaveVectors] or [SaveModel]: a
// [*Matrix] if they are sparse and a [*Space] if not. It needs no decoders, and
// reads and verifies nothing else.
func LoadVectors(ctx context.Context, path string) (Vectors, error) {
	return load(path, func(f *os.File, size int64) (Vectors, error) { return ReadVectors(ctx, f, size) })
}

// MapVectors is [LoadVectors] without a copy: the large arrays are verified and
// then used where the system caches the file, so processes share them.
//
// The vectors, and whatever shares their values, must not be used after unmap.
// Until then the file may be replaced, as saving does, but not written over.
func MapVectors(ctx context.Context, path string) (v Vectors, unmap func() error, err error) {
	var mapped npz.MappedFile
	v, err = load(path, func(f *os.File, size int64) (Vectors, error) {
		mapped.File = f
		return ReadVectors(ctx, &mapped, size)
	})
	if err != nil {
		return nil, nil, errors.Join(err, mapped.Unmap())
	}
	return v, mapped.Unmap, nil
}

// ReadVectors is [LoadVectors] for a file of the given size that is already open.
func ReadVectors(ctx context.Context, r io.ReaderAt, size int64) (Vectors, error) {
	f, err := openFile(r, size)
	if err != nil {
		return nil, err
	}
	if f.manifest.Vectors == nil {
		return nil, errors.New("the model was saved without its vectors")
	}
	return f.vectors(ctx, f.manifest.Vectors)
}

// LoadModel returns the model in a file of [SaveModel]. It needs a decoder for
// the kind of each step; of two for one kind, the later counts. The function
// Load of package semspace supplies all that are built in.
func LoadModel(ctx context.Context, path string, decoders ...Decoders) (Model, error) {
	return load(path, func(f *os.File, size int64) (Model, error) { return ReadModel(ctx, f, size, decoders...) })
}

// ReadModel is [LoadModel] for a file of the given size that is already open.
func ReadModel(ctx context.Context, r io.ReaderAt, size int64, decoders ...Decoders) (Model, error) {
	f, err := openFile(r, size)
	if err != nil {
		return nil, err
	}
	if f.manifest.Model == nil {
		return nil, ErrNoModel
	}
	return f.model(ctx, f.manifest.Model, decoders)
}

// HoldsModel reports whether a file is from [SaveModel] and not [SaveVectors]. It reads only the manifest.
func HoldsModel(path string) (bool, error) {
	return load(path, func(r *os.File, size int64) (bool, error) {
		f, err := openFile(r, size)
		return err == nil && f.manifest.Model != nil, err
	})
}

// load opens a file for read, and adds its name to any error.
func load[T any](path string, read func(*os.File, int64) (T, error)) (loaded T, err error) {
	f, err := os.Open(path)
	if err != nil {
		return loaded, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return loaded, err
	}
	if !info.Mode().IsRegular() {
		return loaded, fmt.Errorf("%s: not a regular file", path)
	}
	if loaded, err = read(f, info.Size()); err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return loaded, err
}
