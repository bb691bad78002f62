package main

import (
	"io/fs"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/bench/internal/harness"
	"github.com/semspace/semspace/dsm"
)

// The harness finds rows and sides by name, and scripts only once a peer is installed.
func TestRowsAreWellFormed(t *testing.T) {
	seen := make(map[string]bool)
	unique := func(name string) {
		if seen[name] {
			t.Errorf("%s is listed twice", name)
		}
		seen[name] = true
	}
	for _, row := range rows() {
		unique(row.Name)
		if row.Ours == nil || row.Check == nil {
			t.Errorf("%s needs Ours and Check", row.Name)
		}
		for _, peer := range row.Peers {
			unique(row.Name + ": " + peer.Name)
			script, _, _ := strings.Cut(peer.Script, " ")
			if _, err := fs.Stat(embedded, "peers/"+script); peer.Go == nil && err != nil {
				t.Errorf("%s: %v", row.Name, err)
			}
		}
	}
}

func TestDictionaryEntriesBecomeLines(t *testing.T) {
	text := appendGCIDE(nil, []byte("Cat \\Cat\\, n. [AS.\n   cat]\n\n   1. A pet.\n\n[1913]\n\nDog's-ear\nfold\n"))
	text = appendWordNet(text, []byte("  1 licence\n01 00 s 02 ample 0 galore(ip) 0 001 & 02 a 0000 | in plenty\n"))
	if want := "cat n a pet\ndog s ear fold\nample galore in plenty\n"; string(text) != want {
		t.Errorf("got %q, want %q", text, want)
	}
}

func TestSVDCheckRefusesWrongAnswers(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.npz")
	harness.Do(dsm.SaveVectors(t.Context(), path, harness.Must(dsm.AsMatrix(t.Context(), mat.NewDiagDense(3, []float64{3, 2, 1})))))
	answer := func(name string, values []float64, vectors ...float64) *harness.Trial {
		trial := &harness.Trial{Ctx: t.Context(), Name: name, Inputs: []string{path}, Dir: t.TempDir()}
		saveTriplets(trial, values, mat.NewDense(3, 2, vectors), mat.NewDense(3, 2, vectors))
		return trial
	}
	right := answer("right", []float64{3, 2}, 1, 0, 0, 1, 0, 0)
	missed := answer("missed", []float64{3, 1}, 1, 0, 0, 0, 0, 1)
	all := []*harness.Trial{
		right,
		missed,
		answer("repeated", []float64{3, 3}, 1, 1, 0, 0, 0, 0),
		answer("rough", []float64{3, 2}, 1, 0, 0, 1, 0, 1e-3),
		answer("NaN", []float64{3, 2}, 1, 0, 0, 1, 0, math.NaN()),
	}
	if v := checkSVD(2, map[int]float64{2: 2})(missed); v.OK {
		t.Errorf("a missed known value passed: %+v", v)
	}
	check := checkSVD(2, nil)
	for _, trial := range all {
		trial.Peers = all
		if v := check(trial); v.OK != (trial == right) {
			t.Errorf("%s: %+v", trial.Name, v)
		}
	}
}
