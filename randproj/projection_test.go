package randproj

import (
	"encoding/json"
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/dsmtest"
	"github.com/semspace/semspace/internal/csr"
	"github.com/semspace/semspace/internal/linalg"
	"github.com/semspace/semspace/svd"
)

func TestContract(t *testing.T) {
	invalid := []dsm.Reducer{
		Projection{Dims: -1}, Projection{Dims: maxDims + 1}, Projection{Kind: "dense"},
		Projection{Dims: 9, Distortion: 0.5}, Projection{Distortion: 1}, Projection{Distortion: math.NaN()}, Projection{Distortion: 1e-200},
		Projection{Dims: 4, Nonzeros: 5}, Projection{Nonzeros: -1}, Projection{Kind: Gaussian, Nonzeros: 2},
		Projection{Density: 0.1}, Projection{Kind: VerySparse, Density: 1.5}, Projection{Kind: VerySparse, Density: math.NaN()},
	}
	o := dsmtest.Options{Decoders: Decoders(), OpenColumns: true, Invalid: invalid}
	for _, kind := range kinds {
		dsmtest.TestReducer(t, Projection{Kind: kind, Dims: 37, Seed: 3}, o)
	}
}

func TestMinDimsMatchesScikitLearn(t *testing.T) {
	for _, c := range []struct {
		points     int
		distortion float64
		want       int
	}{{1_000_000, 0.5, 663}, {1_000_000, 0.1, 11_841}, {10_000, 0.1, 7_894}, {6_087, 0.3, 968}, {1, 0.3, 1}} {
		if got := must(MinDims(c.points, c.distortion)); got != c.want {
			t.Errorf("MinDims(%d, %v) = %d, want %d", c.points, c.distortion, got, c.want)
		}
	}
}

func TestEveryPathGivesTheProduct(t *testing.T) {
	ctx := t.Context()
	for _, shape := range [][4]int{{1, 1, 1, 1}, {70, 90, 900, 16}, {35, 3000, 2000, 203}, {3, 40_000, 60_000, 150}} {
		a := randomMatrix(1, shape[0], shape[1], shape[2])
		for _, kind := range kinds {
			t.Run(fmt.Sprint(kind, shape), func(t *testing.T) {
				m := must(Projection{Kind: kind, Dims: shape[3]}.Fit(ctx, a))
				want := timesVectors(a, m.IndexVector)
				wantRows(t, m.Vectors(), want, nil)
				wantRows(t, must(m.Project(ctx, must(dsm.AsSpace(ctx, a)))), want, nil)
				wantRows(t, must(m.Project(ctx, mat.DenseCopyOf(a))), want, nil)
			})
		}
	}
}

func TestDenseInputInSeveralShards(t *testing.T) {
	a := randomMatrix(2, 19, 5000, 20_000)
	m := must(Projection{Dims: 600, Nonzeros: 500}.Fit(t.Context(), must(dsm.AsSpace(t.Context(), a))))
	wantRows(t, m.Vectors(), timesVectors(a, m.IndexVector), nil)
}

func TestShardsAndBandsChangeNoBit(t *testing.T) {
	ctx, a := t.Context(), randomMatrix(3, 80, 700, 5000)
	var cells csr.Matrix[float64]
	cells.Rows, cells.Cols = a.Dims()
	cells.Offsets, cells.Columns, cells.Values = a.Raw()
	for _, kind := range kinds {
		m := must(Projection{Kind: kind, Dims: 50}.Fit(ctx, a))
		multiply := m.index.gather
		if m.index.sparse() {
			multiply = m.index.scatter
		}
		for _, size := range []int{1, 300} {
			out := linalg.NewDense[float32](cells.Rows, 50)
			check(t, multiply(ctx, out, cells, a.ColLabels().Label, size))
			if !slices.Equal(out.Data, m.space.Raw()) {
				t.Errorf("%s in parts of %d differs", kind, size)
			}
		}
	}
}

// Rows of one cell are the hardest for sparse index vectors.
func TestDefaultsKeepRareWordsWithinTheBound(t *testing.T) {
	const n, distortion = 1500, 0.3
	places, ones := make([]int32, n), slices.Repeat([]float64{1}, n)
	for i := range places {
		places[i] = int32(i)
	}
	a := must(dsm.FromTriplets(n, 3_000_000, places, places, ones))
	for _, kind := range kinds {
		m := must(Projection{Kind: kind, Distortion: distortion}.Fit(t.Context(), a))
		dims := must(MinDims(n, distortion))
		if p := m.Projection(); p.Dims != dims || p.Distortion != 0 {
			t.Fatalf("got %+v, want %d dimensions", p, dims)
		}
		v := linalg.Wrap(n, dims, m.space.Raw())
		dots := must(linalg.Product(t.Context(), v, v.T()))
		var worst float64
		for i := range n {
			for j := range i {
				worst = max(worst, math.Abs(float64(dots.Row(i)[i]+dots.Row(j)[j]-2*dots.Row(i)[j])/2-1))
			}
		}
		if worst > distortion {
			t.Errorf("%s distorts a squared distance by %.3f", kind, worst)
		}
	}
}

func TestMemoryFollowsTheData(t *testing.T) {
	a := must(dsm.FromTriplets(3, 20_000_000, []int32{0, 0, 1, 2}, []int32{0, 19_999_999, 5, 70_000}, []float64{3, 4, 12, 2}))
	for _, kind := range kinds {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		m := must(Projection{Kind: kind}.Fit(t.Context(), a))
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; used > 1<<20 {
			t.Errorf("%s allocates %d bytes", kind, used)
		}
		for d, q := range m.IndexVector("70000") {
			if got := m.space.Row(2)[d]; got != 2*q {
				t.Fatalf("%s: element %d is %v, want %v", kind, d, got, 2*q)
			}
		}
	}
}

func TestEdgesOfTheInput(t *testing.T) {
	ctx := t.Context()
	for _, kind := range kinds {
		p := Projection{Kind: kind, Dims: 20}
		for _, zeros := range []mat.Matrix{must(dsm.FromTriplets(30, 20, nil, nil, nil)), mat.NewDense(30, 20, nil)} {
			wantRows(t, must(p.Fit(ctx, zeros)).Vectors(), mat.NewDense(30, 20, nil), nil)
		}
		for scale, fits := range map[float64]bool{1e30: true, 1e-30: true, 1e160: false, 1e-170: false, 1e-37: false} {
			dense := mat.NewDense(2, 2, []float64{3 * scale, scale, 0, 2 * scale})
			sparse := must(dsm.AsMatrix(ctx, dense))
			for _, a := range []mat.Matrix{dense, sparse} {
				if m, err := p.Fit(ctx, a); fits {
					wantRows(t, must(m, err).Vectors(), timesVectors(sparse, m.IndexVector), nil)
				} else {
					wantError(t, err, "scale")
				}
			}
		}
	}
	_, err := Projection{Dims: maxDims}.Fit(ctx, must(dsm.FromTriplets(100_000, 1, nil, nil, nil)))
	wantError(t, err, "GiB")
}

func TestColumnsWithAndWithoutLabels(t *testing.T) {
	ctx, a := t.Context(), randomMatrix(4, 10, 30, 100)
	bare, other := must(a.WithLabels(nil, nil)), randomMatrix(5, 10, 90, 200)
	m, unlabelled := must(Projection{}.Fit(ctx, a)), must(Projection{}.Fit(ctx, bare))
	wantRows(t, must(m.Project(ctx, other)), timesVectors(other, m.IndexVector), nil)
	wantRows(t, must(reload(t, m).Project(ctx, bare)), m.Vectors(), nil)
	wantRows(t, must(unlabelled.Project(ctx, a)), unlabelled.Vectors(), nil)
	_, err := m.Project(ctx, must(other.WithLabels(nil, nil)))
	wantError(t, err, "no labels")
}

func TestAddEqualsProjectingTheSum(t *testing.T) {
	ctx := t.Context()
	a, b, c := randomMatrix(1, 30, 40, 50), randomMatrix(2, 60, 900, 300), randomMatrix(3, 5, 7, 20)
	for _, kind := range kinds {
		fit := func(a *dsm.Matrix) *Model { return must(Projection{Kind: kind, Dims: 40}.Fit(ctx, a)) }
		sum, both := must(Add(ctx, fit(a), fit(b), fit(c))), must(dsm.Add(ctx, a, b, c))
		wantRows(t, reload(t, sum).Vectors(), fit(both).Vectors(), nil)
		if !sum.space.RowLabels().Equal(both.RowLabels()) || !sum.columns.Equal(both.ColLabels()) {
			t.Error("the labels differ from those of the summed matrices")
		}
	}
	first := must(Projection{}.Fit(ctx, a))
	for mention, other := range map[string]*Model{
		"seeds":         must(Projection{Seed: 1}.Fit(ctx, a)),
		"dimensions":    must(Projection{Dims: 999}.Fit(ctx, a)),
		"kinds":         must(Projection{Kind: Gaussian}.Fit(ctx, a)),
		"nonzeros":      must(Projection{Nonzeros: 2}.Fit(ctx, a)),
		"column labels": must(Projection{}.Fit(ctx, must(a.WithLabels(a.RowLabels(), nil)))),
		"row labels":    must(Projection{}.Fit(ctx, must(a.WithLabels(nil, a.ColLabels())))),
		"no vectors":    first.Trim().(*Model),
	} {
		_, err := Add(ctx, first, other)
		wantError(t, err, mention)
	}
}

func TestProjectionThenSVD(t *testing.T) {
	ctx := t.Context()
	a := must(dsm.Product(ctx, must(dsm.AsMatrix(ctx, mat.DenseCopyOf(randomMatrix(1, 200, 5, 600)))), mat.DenseCopyOf(randomMatrix(2, 5, 3000, 4000))))
	chain := must(dsm.Pipeline{Projection{Dims: 2000}, svd.Exact{Rank: 5}}.Fit(ctx, a))
	got, _ := dsm.Step[*svd.Model](chain)
	for i, want := range must(svd.Exact{Rank: 5}.Fit(ctx, a)).Values() {
		if v := got.Values()[i]; math.Abs(v/want-1) > 0.1 {
			t.Errorf("singular value %d is %v, want about %v", i, v, want)
		}
	}
}

func TestDamagedRecordsAreRefused(t *testing.T) {
	ix := must(NewIndexer(Indexing{}))
	check(t, ix.Add(t.Context(), []string{"a", "b"}))
	for _, m := range []dsm.Recorder{must(Projection{}.Fit(t.Context(), randomMatrix(1, 3, 3, 9))), ix} {
		for _, options := range []string{`{`, `{"dims":5,"cols":3,"projection":{"dims":5}}`, `{"cols":1,"window":-1}`} {
			r := must(m.Record())
			r.Options = json.RawMessage(options)
			if _, err := Decoders()[r.Kind](t.Context(), r); err == nil {
				t.Errorf("%s with %s is accepted", r.Kind, options)
			}
		}
	}
}
