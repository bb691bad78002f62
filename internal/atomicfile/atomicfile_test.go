package atomicfile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func text(s string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, s)
		return err
	}
}

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// holds checks the contents of a file, and the number of entries in its folder.
func holds(t *testing.T, path, want string, entries int) {
	t.Helper()
	got, err := os.ReadFile(path)
	all, _ := os.ReadDir(filepath.Dir(path))
	if err != nil || string(got) != want || len(all) != entries {
		t.Errorf("the file holds %.20q (%v), not %q, in a folder of %v", got, err, want, all)
	}
}

func TestFailureKeepsTheOldFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), strings.Repeat("n", 250))
	check(t, Write(t.Context(), path, text("first")), Write(t.Context(), path, text("old")), Check(path))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	for name, end := range map[string]func() error{
		"error":  func() error { return io.ErrNoProgress },
		"panic":  func() error { panic("boom") },
		"cancel": func() error { cancel(); return nil },
	} {
		func() {
			defer func() { _ = recover() }()
			ctx := ctx
			if name != "cancel" {
				ctx = t.Context()
			}
			if Write(ctx, path, func(w io.Writer) error { return errors.Join(text(strings.Repeat("x", 1<<20))(w), end()) }) == nil {
				t.Errorf("%s: no error", name)
			}
		}()
		holds(t, path, "old", 1)
	}
}

func TestUnwritablePaths(t *testing.T) {
	dir := t.TempDir()
	for _, path := range []string{"", dir, filepath.Join(dir, "absent", "out")} {
		for _, err := range []error{Check(path), Write(t.Context(), path, text("x"))} {
			if e, ok := errors.AsType[*fs.PathError](err); !ok || e.Path != path {
				t.Errorf("%q: %v", path, err)
			}
		}
	}
	if os.Geteuid() != 0 {
		path := filepath.Join(dir, "protected")
		check(t, os.WriteFile(path, []byte("old"), 0o444))
		if err := Write(t.Context(), path, text("new")); !errors.Is(err, fs.ErrPermission) {
			t.Errorf("a read-only file: %v", err)
		}
		holds(t, path, "old", 1)
	}
}

func TestLinksAndPermissionsSurvive(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need a privilege")
	}
	dir := t.TempDir()
	link, file := filepath.Join(dir, "link"), filepath.Join(dir, "file")
	check(t, os.Symlink("file", link), Write(t.Context(), link, text("made")))
	holds(t, file, "made", 2)
	check(t, os.Chmod(file, 0o640), Write(t.Context(), link, text("replaced")))
	holds(t, file, "replaced", 2)
	if info, err := os.Stat(file); err != nil || info.Mode() != 0o640 {
		t.Errorf("the mode is now %v (%v)", info.Mode(), err)
	}
}

func TestDescriptorsAreWrittenInPlace(t *testing.T) {
	if runtime.GOOS != "linux" && runtime.GOOS != "darwin" {
		t.Skip("no /dev/fd")
	}
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	check(t, err, text("one ")(log))
	defer log.Close()
	check(t, Write(t.Context(), fmt.Sprint("/dev/fd/", log.Fd()), text("two")))
	holds(t, log.Name(), "one two", 1)

	r, w, err := os.Pipe()
	check(t, err)
	defer r.Close()
	check(t, Write(t.Context(), fmt.Sprint("/dev/fd/", w.Fd()), text("piped")), w.Close())
	if got, _ := io.ReadAll(r); string(got) != "piped" {
		t.Errorf("the pipe gave %q", got)
	}
}

func BenchmarkWrite(b *testing.B) {
	path, fill := filepath.Join(b.TempDir(), "out"), text(strings.Repeat("x", 1<<20))
	b.SetBytes(1 << 20)
	for b.Loop() {
		if err := Write(b.Context(), path, fill); err != nil {
			b.Fatal(err)
		}
	}
}
