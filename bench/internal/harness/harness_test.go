package harness

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"
)

// TestMain lets the test binary stand in for the command when it is run as a side.
func TestMain(m *testing.M) {
	if os.Getenv(orderVariable) != "" {
		Main(testRows(), nil)
	}
	os.Exit(m.Run())
}

func testRows() []Row {
	word := &Input{File: "word", Build: func(_ context.Context, path string, _ []string) error {
		return os.WriteFile(path, []byte("abc"), 0o666)
	}}
	twice := &Input{File: "twice", From: []*Input{word}, Build: func(_ context.Context, path string, from []string) error {
		return os.WriteFile(path, slices.Repeat(Must(os.ReadFile(from[0])), 2), 0o666)
	}}
	refused := &Input{File: "refused", Build: func(_ context.Context, path string, _ []string) error {
		Do(os.WriteFile(path, nil, 0o666))
		return errors.New("wrong shape")
	}}
	length := func(offBy int) func(*Trial) {
		return func(t *Trial) {
			text := Must(os.ReadFile(t.Inputs[0]))
			t.Time(func() { time.Sleep(time.Millisecond) })
			Save(t, "length", []int{len(text) + offBy, len(t.Peers)})
		}
	}
	check := func(t *Trial) Verdict {
		got := t.Load("length")
		return Verdict{got[0] == 6, fmt.Sprintf("length %g after %g of %d", got[0], got[1], len(t.Peers))}
	}
	return []Row{
		{Name: "length/right", Inputs: []*Input{twice}, Ours: length(0), Check: check, Peers: []Peer{
			{Name: "sound", Go: length(0)},
			{Name: "sloppy", Go: length(1)},
			{Name: "broken", Go: func(*Trial) { Do(errors.New("no luck")) }},
			{Name: "idle", Go: func(*Trial) {}},
		}},
		{Name: "length/wrong", Inputs: []*Input{twice}, Ours: length(1), Check: check},
		{Name: "refused", Inputs: []*Input{refused}},
	}
}

func runCommand(t *testing.T, cache string, args ...string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	status = command(t.Context(), testRows(), fstest.MapFS{}, append([]string{"-cache", cache}, args...), &out, &errs)
	return status, out.String(), errs.String()
}

func TestSidesTakeTurnsAndAreChecked(t *testing.T) {
	status, table, progress := runCommand(t, t.TempDir(), "-runs", "2", "length/right")
	if status != 0 {
		t.Fatalf("status %d:\n%s", status, progress)
	}
	for _, want := range []string{"×**", "| length 6 after 2 of 2 |", "**inaccurate:** length 7", "**failed:** no luck", "**failed:** it timed nothing"} {
		if !strings.Contains(table, want) {
			t.Errorf("the table lacks %q:\n%s", want, table)
		}
	}
	var turns []string
	for _, m := range regexp.MustCompile(`(?m)^length/right: (\w+): `).FindAllStringSubmatch(progress, -1) {
		turns = append(turns, m[1])
	}
	if want := []string{"sound", "sloppy", ourName, "sound", ourName}; !slices.Equal(turns, want) {
		t.Errorf("turns %v, want %v", turns, want)
	}
}

func TestFailuresSetTheStatus(t *testing.T) {
	cache := t.TempDir()
	for args, want := range map[string]int{"length/wrong": 1, "refused": 1, "length/r": 2, "-runs 0": 2, "-list */right": 0} {
		if status, _, stderr := runCommand(t, cache, strings.Fields(args)...); status != want {
			t.Errorf("%s: status %d, want %d:\n%s", args, status, want, stderr)
		}
	}
	if _, err := os.Stat(filepath.Join(cache, "inputs", "refused")); err == nil {
		t.Error("an input that failed its check was cached")
	}
}

func TestPeakMemoryIsNotInherited(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("peak memory is measured on Linux only")
	}
	const ballastMiB = 128
	ballast := slices.Repeat([]byte{1}, ballastMiB<<20)
	if own := peakMiB(os.Getpid()); own < ballastMiB {
		t.Errorf("own peak is %d MiB while holding %d", own, ballastMiB)
	}
	b := bench{runs: 1, inputDir: t.TempDir(), workDir: t.TempDir(), progress: log.New(t.Output(), "", 0)}
	r, err := b.run(t.Context(), testRows()[1])
	if err != nil {
		t.Fatal(err)
	}
	if peak := r.ours.peakMiB; peak <= 0 || peak >= ballastMiB {
		t.Errorf("the side's peak is %d MiB", peak)
	}
	runtime.KeepAlive(ballast)
}

func TestRatioIsAgainstTheFastestAccuratePeer(t *testing.T) {
	side := func(ok bool, peakMiB int, seconds ...float64) *outcome {
		return &outcome{seconds: seconds, peakMiB: peakMiB, verdict: Verdict{OK: ok}}
	}
	r := result{
		row:   Row{Target: 3, MaxMemory: 100, Leaner: true},
		ours:  side(true, 150, 9, 1, 2),
		peers: []*outcome{side(false, 10, 1), side(true, 10, 20), side(true, 200, 8), {err: errors.New("failed")}},
	}
	rival := r.rival()
	if got, want := r.ratio(rival)+" "+r.targets(rival), "**4.00×** 3× met, 100 MiB **missed**, less memory met"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
