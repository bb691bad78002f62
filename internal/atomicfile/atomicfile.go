// Package atomicfile writes a file so that it holds either all of its old
// contents or all of the new, whatever goes wrong in between.
package atomicfile

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Write passes fill a buffered writer, and puts what it wrote at path once it
// has returned nil and the bytes are on disk. After an error, a panic or the
// end of ctx, the file is as it was and nothing is left beside it.
//
// A symbolic link is followed, and a file that is replaced keeps its
// permissions. What cannot be replaced, such as a pipe or /dev/stdout, is
// written to directly.
func Write(ctx context.Context, path string, fill func(io.Writer) error) error {
	t, err := locate(path)
	if err != nil {
		return failure(path, err)
	}
	f, err := t.open()
	if err != nil {
		return failure(path, err)
	}
	defer t.discard(f)
	w := bufio.NewWriterSize(&output{ctx, f, path}, 1<<16)
	if err := fill(w); err != nil {
		return err
	}
	if err := w.Flush(); err != nil {
		return err
	}
	return failure(path, t.commit(ctx, f))
}

// Check returns the error that [Write] would meet in opening path, and changes
// nothing. It lets a long job fail before its work and not after.
func Check(path string) error {
	t, err := locate(path)
	if err != nil || t.stream { // to open a pipe and close it would end its reader's input
		return failure(path, err)
	}
	f, err := t.open()
	if err != nil {
		return failure(path, err)
	}
	t.discard(f)
	return nil
}

// A target is where a path leads.
type target struct {
	path   string
	old    fs.FileInfo // nil if there is no file yet
	stream bool        // written in place
}

func locate(path string) (target, error) {
	if path == "" {
		return target{}, errors.New("the file name is empty")
	}
	old, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return target{}, err
	case old.IsDir():
		return target{}, errors.New("it is a folder")
	case !old.Mode().IsRegular():
		return target{path: path, stream: true}, nil
	}
	// filepath.EvalSymlinks alone would refuse a link whose file is yet to be made.
	// The links end, or Stat would have failed.
	for {
		dir, name := filepath.Split(path)
		if dir, err = filepath.EvalSymlinks(dir + "."); err != nil {
			return target{}, err
		}
		path = filepath.Join(dir, name)
		if dir == "/dev/fd" || strings.HasPrefix(dir, "/proc/") { // a descriptor that the shell has redirected to a file
			return target{path: path, stream: true}, nil
		}
		if info, err := os.Lstat(path); err != nil || info.Mode()&fs.ModeSymlink == 0 {
			return target{path: path, old: old}, nil //nolint:nilerr // no file yet
		}
		if path, err = os.Readlink(path); err != nil {
			return target{}, err
		}
		if !filepath.IsAbs(path) {
			path = dir + string(filepath.Separator) + path
		}
	}
}

// open returns the file to write to: a draft beside the target, or the stream.
func (t target) open() (*os.File, error) {
	if t.stream {
		return os.OpenFile(t.path, os.O_WRONLY|os.O_APPEND, 0)
	}
	mode := fs.FileMode(0o666)
	if t.old != nil {
		// A rename would get round the protection of a read-only file.
		f, err := os.OpenFile(t.path, os.O_WRONLY, 0)
		if err != nil {
			return nil, err
		}
		f.Close()
		mode = t.old.Mode().Perm() & 0o700 // private until it has the old file's group
	}
	draft := filepath.Join(filepath.Dir(t.path), ".semspace-"+rand.Text()+".tmp")
	return os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
}

func (t target) commit(ctx context.Context, f *os.File) error {
	if t.stream {
		return f.Close()
	}
	if t.old != nil {
		// Some file systems have neither owners nor modes; the draft then stays private.
		copyOwner(f, t.old)
		_ = f.Chmod(t.old.Mode().Perm())
	}
	// Windows cannot rename an open file.
	if err := errors.Join(f.Sync(), f.Close()); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := os.Rename(f.Name(), t.path); err != nil {
		return err
	}
	// The file is in place, so a folder that cannot be synced is no failure.
	if dir, err := os.Open(filepath.Dir(t.path)); err == nil {
		_ = dir.Sync()
		dir.Close()
	}
	return nil
}

// discard closes f and removes the draft. After commit it has no effect.
func (t target) discard(f *os.File) {
	f.Close()
	if !t.stream {
		os.Remove(f.Name())
	}
}

// output stops at the end of its context, and reports errors under the target's name.
type output struct {
	ctx  context.Context
	file *os.File
	path string
}

func (o *output) Write(p []byte) (int, error) {
	if err := o.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := o.file.Write(p)
	return n, failure(o.path, err)
}

// failure restates an error as one about path, since the draft means nothing to the user.
func failure(path string, err error) error {
	if err == nil {
		return nil
	}
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return &fs.PathError{Op: "write", Path: path, Err: err}
}
