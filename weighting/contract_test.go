package weighting

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/dsmtest"
)

func TestContract(t *testing.T) {
	small := &dsm.Builder{}
	zipfCounts(60, 50, 3000).DoNonZero(func(i, j int, v float64) { small.Add(strconv.Itoa(i), strconv.Itoa(j), v) })
	run := func(r dsm.Reducer, o dsmtest.Options) {
		if _, isPPMI := r.(PPMI); !isPPMI { // the default input takes a second each time
			o.Input = must(small.Matrix())
		}
		t.Run(fmt.Sprintf("%T", r), func(t *testing.T) {
			o.Decoders, o.Tolerance = Decoders(), 1e-12
			dsmtest.TestReducer(t, r, o)
		})
	}
	for _, r := range countingReducers() {
		run(r, dsmtest.Options{NonNegative: true})
	}
	for _, r := range generalReducers() {
		scale, _ := r.(Scale)
		run(r, dsmtest.Options{Centred: scale.centres()})
	}
	run(Association{Func: bits}, dsmtest.Options{NonNegative: true, Unsaveable: true})
	run(Transform{Func: math.Cbrt}, dsmtest.Options{Unsaveable: true})
}

func TestLargeInputGivesTheSameBitsAtAnyWorkerCount(t *testing.T) {
	whole := zipfCounts(4000, 300, 2_000_000)
	counts := must(whole.MapRows(t.Context(), func(i int, out []float64) error {
		_, values := whole.Row(i)
		floats.ScaleTo(out, 0.1, values) // so that the order of a sum matters
		return nil
	}))
	for _, r := range []dsm.Reducer{PPMI{Smoothing: 0.75}, LogEntropy{}, BM25{}, Scale{Method: Standardize}} {
		var results [2][]float64
		for k, workers := range []int{1, 5} {
			_, _, results[k] = sparse(must(r.Reduce(dsm.WithWorkers(t.Context(), workers), counts)).Vectors()).Raw()
		}
		if !slices.Equal(results[0], results[1]) {
			t.Errorf("%T depends on the number of workers", r)
		}
	}
}

func TestBadOptionsNameTheCause(t *testing.T) {
	for _, c := range []struct {
		reducer dsm.Reducer
		want    string
	}{
		{PPMI{Smoothing: 75}, "Smoothing is 75"},
		{PPMI{Shift: math.NaN()}, "Shift is NaN"},
		{Association{Score: "pmj"}, `unknown score "pmj"`},
		{Association{Score: Dice, Func: bits}, "not both"},
		{Association{Score: G2, Smoothing: 0.75}, "neither smoothing"},
		{Association{Func: bits, Signed: true}, `row "cat", column "important" is -Inf`},
		{Association{Func: func(Cell) float64 { return math.NaN() }}, "is NaN"},
		{TFIDF{TF: "x"}, `unknown TF "x"`},
		{TFIDF{IDF: "x"}, `unknown IDF "x"`},
		{SMART{Code: "n"}, `code "n"`},
		{SMART{Code: "nfb"}, `code "nfb"`},
		{BM25{K1: -1}, "K1 is -1"},
		{BM25{B: new(2.0)}, "B is 2"},
		{BM25{Variant: "x"}, "unknown variant"},
		{Transform{Func: math.Exp}, "turns 0 into 1"},
		{Transform{Curve: Log, Func: math.Sin}, "not both"},
		{Scale{Method: "x"}, "unknown scaling"},
		{Normalize{P: -1}, "is -1"},
		{Select{Top: -1}, "Top is -1"},
		{Select{Min: 3, Max: 2}, "below Min"},
		{Select{Min: 1000}, "range from 50 to 706"},
	} {
		model, err := c.reducer.Reduce(t.Context(), animals())
		if wantError(t, err, c.want); model != nil {
			t.Errorf("%+v gave a model with its error", c.reducer)
		}
	}
}

func TestNegativeCountIsACellError(t *testing.T) {
	for _, r := range countingReducers() {
		for _, bad := range []float64{-0.5, -3, -100} { // the last two cancel or outweigh the marginals
			_, fitErr := r.Reduce(t.Context(), labelled("a b", "x y", 1, 3, 3, bad))
			model := must(r.Reduce(t.Context(), labelled("a b", "x y", 1, 3, 3, 1)))
			_, seenErr := model.Project(t.Context(), labelled("a b", "x y", 1, 3, 3, bad))
			_, unseenErr := model.Project(t.Context(), labelled("a b", "x new", 1, 3, 3, bad))
			for _, err := range []error{fitErr, seenErr, unseenErr} {
				if cell, ok := errors.AsType[*dsm.CellError](err); !ok || cell.Row != 1 || cell.Col != 1 || cell.Value != bad {
					t.Errorf("%#v on %v: %v", r, bad, err)
				}
			}
		}
	}
}

func reloaded(t *testing.T, m dsm.Model) dsm.Model {
	t.Helper()
	var file bytes.Buffer
	if err := dsm.WriteModel(t.Context(), &file, m); err != nil {
		t.Fatal(err)
	}
	return must(dsm.ReadModel(t.Context(), bytes.NewReader(file.Bytes()), int64(file.Len()), Decoders()))
}

func TestSpaceStaysASpace(t *testing.T) {
	signed := weigh(Association{Score: ZScore, Signed: true}, animals())
	space := must(dsm.AsSpace(t.Context(), signed))
	shuffled := must(space.Subset(t.Context(), nil, dsm.ByIndex{6, 5, 4, 3, 2, 1, 0}))
	for _, r := range generalReducers() {
		model, want := reloaded(t, must(r.Reduce(t.Context(), space))), weigh(r, signed)
		for _, got := range []dsm.Vectors{model.Vectors(), must(model.Project(t.Context(), space)), must(model.Project(t.Context(), shuffled))} {
			if _, ok := got.(*dsm.Space); !ok || !mat.EqualApprox(got, want, 1e-5) ||
				!got.RowLabels().Equal(want.RowLabels()) || !got.ColLabels().Equal(want.ColLabels()) {
				t.Errorf("%#v gave a %T\n%v\nwant\n%v", r, got, mat.Formatted(got), mat.Formatted(want))
			}
		}
	}
}

func TestMemoryFollowsTheCellsOfAWideMatrix(t *testing.T) {
	const width = 20_000_000
	rows, columns, values := []int32{0, 0, 1, 2, 2}, []int32{0, width - 1, 5, 70_000, 5}, []float64{3, 4, 12, 2, 1}
	wide := must(dsm.FromTriplets(3, width, rows, columns, values))
	narrow := must(dsm.FromTriplets(3, 4, rows, []int32{0, 3, 1, 2, 1}, values))
	for _, r := range []dsm.Reducer{PPMI{Smoothing: 0.75}, Association{Score: G2}, TFIDF{}, SMART{}, LogEntropy{}, BM25{}, Scale{}, Normalize{}, Transform{}, Select{Top: 2}} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		model := must(r.Reduce(t.Context(), wide))
		projected := must(reloaded(t, model).Project(t.Context(), wide))
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > width/2 {
			t.Errorf("%T allocated %d bytes", r, after.TotalAlloc-before.TotalAlloc)
		}
		_, _, want := sparse(weigh(r, narrow)).Raw()
		for _, v := range []dsm.Vectors{model.Vectors(), projected} {
			if _, _, got := sparse(v).Raw(); !slices.Equal(got, want) {
				t.Errorf("%T: got %v, want %v", r, got, want)
			}
		}
	}
}

func TestHugeDenseResultIsRefusedWithItsSize(t *testing.T) {
	huge := must(dsm.FromTriplets(100_000, 100_000, []int32{0, 1}, []int32{0, 1}, []float64{1, 2}))
	for _, r := range []dsm.Reducer{Association{Score: ZScore, Signed: true}, Scale{Method: Center}} {
		_, err := r.Reduce(t.Context(), huge)
		wantError(t, err, "100000 × 100000", "111.8 GiB")
	}
	if got := sparse(weigh(Association{Score: LocalMI, Signed: true}, huge)).NNZ(); got != 2 {
		t.Errorf("signed local MI has %d cells, want 2", got)
	}
}

func TestMatrixWithoutCells(t *testing.T) {
	for _, r := range slices.Concat(countingReducers(), generalReducers()) {
		for _, shape := range [][2]int{{0, 0}, {0, 3}, {3, 0}, {3, 2}} {
			model, err := r.Reduce(t.Context(), must(dsm.FromTriplets(shape[0], shape[1], nil, nil, nil)))
			if _, selects := r.(Select); selects {
				wantError(t, err, "no column")
			} else if err != nil || sparse(reloaded(t, model).Vectors()).NNZ() != 0 {
				t.Errorf("%#v on %v: %v", r, shape, err)
			}
		}
	}
}

func TestRecordThatDoesNotFitIsRefused(t *testing.T) {
	for want, damage := range map[string]func(*dsm.Record){
		"missing":       func(r *dsm.Record) { delete(r.Arrays, "weights") },
		"shape":         func(r *dsm.Record) { r.Arrays["totals"] = dsm.NewArray([]float64{1}) },
		"rising order":  func(r *dsm.Record) { r.Arrays["used"] = dsm.NewArray([]int32{2, 1}) },
		"column labels": func(r *dsm.Record) { r.Vocabs["columns"] = must(dsm.NewVocab([]string{"x"})) },
		"1 columns":     func(r *dsm.Record) { r.Vectors = labelled("a", "x", 1) },
		"dense":         func(r *dsm.Record) { r.Options = []byte(`{"columns": 7, "dense": true}`) },
		"unknown score": func(r *dsm.Record) { r.Options = []byte(`{"columns": 7, "options": {"score": "x"}}`) },
	} {
		r := must(must(PPMI{}.Fit(t.Context(), animals())).Record())
		damage(r)
		_, err := Decoders()[r.Kind](t.Context(), r)
		wantError(t, err, want)
	}
}
