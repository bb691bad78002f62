package weighting

import (
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm/dsmtest"
)

func TestDownweight(t *testing.T) {
	// The rows have the shares 0.64, 0.32 and 0.04, and the columns 0.64 and 0.36.
	counts := mat.NewDense(3, 2, []float64{48, 16, 16, 16, 0, 4})
	const second = 0.7071067811865476
	want := mat.NewDense(3, 2, []float64{48. / 4, 16. / 3, 16 * second / 2, 16 * second * 2 / 3, 0, 4. * 2 / 3})
	if got := must(Downweight{Threshold: 0.16}.Fit(t.Context(), counts)).Vectors(); !mat.EqualApprox(got, want, 1e-12) {
		t.Errorf("got %v", mat.Formatted(got))
	}
	if got := must(Downweight{Threshold: 1}.Fit(t.Context(), counts)).Vectors(); !mat.Equal(got, counts) {
		t.Errorf("the threshold 1 gives %v", mat.Formatted(got))
	}
	dsmtest.TestReducer(t, Downweight{Threshold: 0.01}, dsmtest.Options{NonNegative: true, Decoders: Decoders(), Tolerance: 1e-12})
}
