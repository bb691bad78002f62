package main

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/semspace/semspace"
	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/corpus"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"semspace": main}) }

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:   "testdata",
		Setup: func(e *testscript.Env) error { e.Setenv("GORACE", "atexit_sleep_ms=0"); return nil },
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// status N ARG... runs semspace and checks that its exit status is N.
			"status": func(ts *testscript.TestScript, _ bool, args []string) {
				err := ts.Exec("semspace", args[1:]...)
				if exit, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
					ts.Fatalf("want exit status %s, got %v", args[0], err)
				}
			},
		},
	})
}

const animals = "the cat drinks milk\nthe dog drinks water\nthe cat chases the dog\n"

func TestInterruptLeavesTheOldFileAlone(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("no signals")
	}
	dir := t.TempDir()
	path := filepath.Join(dir, "model.npz")
	if err := os.WriteFile(path, []byte("old"), 0o666); err != nil {
		t.Fatal(err)
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "semspace", "build", "-", "-o", path)
	cmd.Stderr = &stderr
	stdin, err := cmd.StdinPipe()
	if err := errors.Join(err, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	// More than a pipe holds, so the command is reading by the time that this returns. It then waits for more.
	_, err = io.WriteString(stdin, strings.Repeat(animals, 20_000))
	if err := errors.Join(err, cmd.Process.Signal(os.Interrupt)); err != nil {
		t.Fatal(err)
	}
	_ = cmd.Wait()
	files, _ := os.ReadDir(dir)
	if old, _ := os.ReadFile(path); cmd.ProcessState.ExitCode() != failedJob || stderr.String() != "semspace: interrupted\n" || len(files) != 1 || string(old) != "old" {
		t.Errorf("%v, with %q and the files %v", cmd.ProcessState, &stderr, files)
	}
}

func TestBuildHasTheDefaultsOfTheLibrary(t *testing.T) {
	for _, kind := range []corpus.Kind{corpus.TermTerm, corpus.DocumentTerm, corpus.TermDocument} {
		var got, want bytes.Buffer
		status := run(t.Context(), []string{"build", "-", "--kind", string(kind), "-o", "-", "--to", "npz"}, strings.NewReader(animals), &got, t.Output())
		model, err := semspace.Build(t.Context(), semspace.Options{Counting: corpus.Options{Kind: kind}}, corpus.Reader("stdin", strings.NewReader(animals)))
		if err != nil {
			t.Fatal(err)
		}
		if err := dsm.WriteModel(t.Context(), &want, model); err != nil || status != 0 || !bytes.Equal(got.Bytes(), want.Bytes()) {
			t.Errorf("%s: the files differ (status %d, %v)", kind, status, err)
		}
	}
}

func TestProgressIsDrawnAndCleared(t *testing.T) {
	var screen bytes.Buffer
	c := &console{stderr: &screen}
	for _, p := range []dsm.Progress{{Stage: "read", Done: 5}, {Stage: "svd", Done: 5, Total: 10}} {
		c.draw(p)
	}
	c.warn("done")
	if s := screen.String(); !strings.Contains(s, "read") || !strings.Contains(s, "50%") || !strings.HasSuffix(s, "\rsemspace: done\n") {
		t.Errorf("the screen got %q", s)
	}
}

func BenchmarkStart(b *testing.B) {
	for b.Loop() {
		run(context.Background(), []string{"info", "-"}, strings.NewReader("a\tb\t1\n"), io.Discard, io.Discard)
	}
}
