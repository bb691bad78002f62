package format_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/format"
)

func TestPeersReadWhatWeWrite(t *testing.T) {
	python := os.Getenv("SEMSPACE_PYTHON")
	if python == "" {
		t.Skip("set SEMSPACE_PYTHON to a Python with SciPy, scikit-learn and gensim")
	}
	dir, want := t.TempDir(), mat.NewDense(3, 4, []float64{1.5, 0, -2, 0, 0, 0, 0, 0, 0.125, 0x1p-14, 7, 0})
	m := labelled(must(dsm.AsMatrix(t.Context(), want)), []string{"cat", "café", `"a",`}, words("w", 4))
	for _, extension := range []string{"mtx.gz", "npz", "npy", "svm", "vec", "bin", "glove", "uci", "csv"} {
		must(0, format.WriteFile(t.Context(), filepath.Join(dir, "m."+extension), m, format.WriteOptions{DropLabels: true}))
	}
	peers := exec.CommandContext(t.Context(), python, must(filepath.Abs("testdata/peers.py")))
	peers.Dir = dir
	if out, err := peers.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	theirs := must(filepath.Glob(filepath.Join(dir, "peer-*")))
	if len(theirs) != 7 {
		t.Errorf("the peers wrote %q", theirs)
	}
	for _, path := range theirs {
		if got, err := format.ReadFile(t.Context(), path, options{}); err != nil || !mat.Equal(got, want) {
			t.Errorf("%s differs: %v", filepath.Base(path), err)
		}
	}
}
