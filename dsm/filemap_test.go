package dsm_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
)

// largeVectors have arrays that are worth mapping.
func largeVectors(t *testing.T) []dsm.Vectors {
	values := make([]float32, 900*700)
	for k := range values {
		values[k] = float32(k % 7)
	}
	space := valid(dsm.NewSpace(900, 700, values))
	return []dsm.Vectors{space, valid(dsm.AsMatrix(t.Context(), space))}
}

func TestMappedVectorsOutliveTheReplacementOfTheirFile(t *testing.T) {
	for _, want := range largeVectors(t) {
		path := filepath.Join(t.TempDir(), "vectors.npz")
		got, unmap, err := dsm.MapVectors(t.Context(), valid(path, dsm.SaveVectors(t.Context(), path, want)))
		if err != nil {
			t.Fatal(err)
		}
		isMapped := func() bool {
			regions, _ := os.ReadFile("/proc/self/maps")
			return strings.Contains(string(regions), filepath.Dir(path))
		}
		if runtime.GOOS == "linux" && !isMapped() {
			t.Error("the file was copied")
		}
		if runtime.GOOS != "windows" { // which keeps a mapped file in place
			valid(0, dsm.SaveVectors(t.Context(), path, awkwardMatrix()))
		}
		if !mat.Equal(got, want) || valid(dsm.HoldsModel(path)) {
			t.Errorf("the mapped %T differs", got)
		}
		if err := unmap(); err != nil || isMapped() {
			t.Errorf("it is still mapped: %v", err)
		}
	}
}

func TestMappedVectorsAreVerified(t *testing.T) {
	for _, v := range largeVectors(t) {
		path, file := filepath.Join(t.TempDir(), "vectors.npz"), vectorsFile(v)
		file[len(file)/2] ^= 1
		_, _, err := dsm.MapVectors(t.Context(), valid(path, os.WriteFile(path, file, 0o666)))
		if err == nil || !strings.Contains(err.Error(), "checksum") {
			t.Errorf("got %v", err)
		}
	}
}
