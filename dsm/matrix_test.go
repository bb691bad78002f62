package dsm_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
)

func TestRepeatedCellsAreSummedInAnyOrder(t *testing.T) {
	i, j, v := []int32{0, 0, 1, 0, 1}, []int32{0, 0, 1, 1, 1}, []float64{3, 4, 1, 2, 4}
	want, random := mat.NewDense(2, 2, []float64{7, 2, 0, 5}), rand.New(rand.NewPCG(1, 1))
	for range 200 {
		random.Shuffle(len(v), func(a, b int) { i[a], j[a], v[a], i[b], j[b], v[b] = i[b], j[b], v[b], i[a], j[a], v[a] })
		wantCells(t, valid(dsm.FromTriplets(2, 2, i, j, v)), want)
	}
	wantCells(t, valid(dsm.NewMatrix(2, 2, []int{0, 3, 7}, []int32{0, 1, 0, 1, 0, 1, 0}, []float64{3, 2, 4, 1, 9, 4, -9})), want)
}

func TestSumsGrowPastFloat32(t *testing.T) {
	var b dsm.Builder
	for _, v := range []float64{1 << 24, 1, 1, 1} {
		b.Add("ant", "bee", v)
	}
	const want = 16_777_219
	wantTable(t, valid(b.Matrix()), table("ant", "bee", want))
	wantMarginals(t, valid(b.Matrix()), []float64{want}, []float64{want}, want)
}

func TestCellsThatAre32BitsApartStayApart(t *testing.T) {
	m := valid(dsm.FromTriplets(70_000, 70_000, []int32{0, 61_356}, []int32{0, 47_296}, []float64{60_000, 20_000}))
	if mt := valid(m.Transpose(t.Context())); m.NNZ() != 2 || m.At(0, 0) != 60_000 || mt.At(47_296, 61_356) != 20_000 {
		t.Errorf("got %d cells: %v and %v", m.NNZ(), m.At(0, 0), mt.At(47_296, 61_356))
	}
}

func TestBadArraysNameTheCause(t *testing.T) {
	one, m := []float64{1}, table("a", "x y", 1, 2)
	tooLong := math.MaxInt32
	tooLong++
	wantFailures(t, map[string]error{
		"out of range":          failure(dsm.FromTriplets(1, tooLong, nil, nil, nil)),
		"shape -1 × 1":          failure(dsm.NewMatrix(-1, 1, nil, nil, nil)),
		"0 row numbers":         failure(dsm.FromTriplets(1, 1, nil, []int32{0}, one)),
		"row 1 is outside":      failure(dsm.FromTriplets(1, 1, []int32{1}, []int32{0}, one)),
		"column -1 of row 0":    failure(dsm.FromTriplets(1, 1, []int32{0}, []int32{-1}, one)),
		"column 1 of row 0":     failure(dsm.NewMatrix(1, 1, []int{0, 1}, []int32{1}, one)),
		"need 2 offsets":        failure(dsm.NewMatrix(1, 1, []int{0}, nil, nil)),
		"offsets must rise":     failure(dsm.NewMatrix(2, 1, []int{0, 2, 1}, []int32{0}, one)),
		"0 column numbers":      failure(dsm.NewMatrix(1, 1, []int{0, 1}, nil, one)),
		"is +Inf":               failure(dsm.NewMatrix(1, 1, []int{0, 2}, []int32{0, 0}, []float64{1e308, 1e308})),
		"2 labels for 1 rows":   failure(m.WithLabels(words("a b"), nil)),
		"1 labels for 2 col":    failure(m.WithLabels(nil, words("a"))),
		"do not fit":            failure(m.WithMarginals(dsm.Marginals{Rows: one, Cols: one})),
		"frequency is NaN":      failure(m.WithMarginals(dsm.Marginals{Rows: one, Cols: []float64{1, 1}, Total: math.NaN()})),
		"position 0 and":        failure(dsm.NewVocab([]string{"a", "b", "a"})),
		"do not fill":           failure(dsm.NewSpace(2, 2, []float32{1})),
		"row 1, column 2 (coun": failure(dsm.NewSpace(2, 3, []float32{5: float32(math.Inf(-1))})),
	})
}

func TestBuilder(t *testing.T) {
	var b dsm.Builder
	wantCells(t, valid(b.Matrix()), &mat.Dense{})
	b.Add("dog", "bark", 2)
	b.Add("cat", "purr", 0)
	early := valid(b.Matrix())
	b.Add("dog", "run", 1)
	b.Add("dog", "bark", -2)
	wantTable(t, early, table("dog cat", "bark purr", 2, 0, 0, 0))
	wantTable(t, valid(b.Matrix()), table("dog cat", "bark purr run", 0, 0, 1, 0, 0, 0))
	if _, ok := early.ColLabels().Index("run"); ok {
		t.Error("a later label reached an earlier matrix")
	}
	b.Add("cat", "run", math.NaN())
	wantFailures(t, map[string]error{`row "cat", column "run" is NaN`: failure(b.Matrix())})
}

func TestBuilderMergesAsItGoes(t *testing.T) {
	if testing.Short() {
		t.Skip("adds millions of cells")
	}
	var b dsm.Builder
	labels := []string{"a", "b", "c"}
	for k := range 5_400_000 {
		b.Add(labels[k%3], labels[k%2], 1)
	}
	wantTable(t, valid(b.Matrix()), table("a b c", "a b", slices.Repeat([]float64{900_000}, 6)...))
}

func TestVisitorsAndTheTransposedView(t *testing.T) {
	m := table("a b", "x y z", 1, 0, 2, 0, 0, 3)
	type visitable interface {
		dsm.Vectors
		mat.NonZeroDoer
		mat.RowNonZeroDoer
		mat.ColNonZeroDoer
	}
	for _, v := range []visitable{m, m.T().(visitable)} {
		rows, cols := v.Dims()
		sum := mat.NewDense(rows, cols, nil)
		add := func(i, j int, v float64) { sum.Set(i, j, sum.At(i, j)+v/4) }
		v.DoNonZero(func(i, j int, v float64) { add(i, j, 2*v) })
		for i := range rows {
			v.DoRowNonZero(i, add)
		}
		for j := range cols {
			v.DoColNonZero(j, add)
		}
		if !mat.Equal(sum, v) {
			t.Errorf("%T visited\n%v", v, mat.Formatted(sum))
		}
	}
	wantTable(t, sparseOf(m.T()), table("x y z", "a b", 1, 0, 0, 0, 2, 3))
	if m.T().T() != mat.Matrix(m) {
		t.Error("transposing twice does not give the matrix back")
	}
}

func TestAccessOutOfRangePanicsAsGonumDoes(t *testing.T) {
	m := table("a", "x y", 1, 2)
	for _, a := range []mat.Matrix{m, valid(dsm.AsSpace(t.Context(), m))} {
		for at, want := range map[[2]int]mat.Error{{1, 0}: mat.ErrRowAccess, {-1, 0}: mat.ErrRowAccess, {0, 2}: mat.ErrColAccess} {
			if err := mat.Maybe(func() { a.At(at[0], at[1]) }); err == nil || err.Error() != want.Error() {
				t.Errorf("%T at %v: %v", a, at, err)
			}
		}
	}
}

func TestMapRows(t *testing.T) {
	m := randomCells(rand.New(rand.NewPCG(2, 2)), 600, 500, 150_000)
	space := valid(dsm.AsSpace(t.Context(), m))
	for _, f := range []func(i, j int, v float64) float64{
		func(_, _ int, v float64) float64 { return 2 * v },
		func(_, _ int, v float64) float64 { return max(0, v) },
		func(i, _ int, v float64) float64 { return v * float64(i-200) }, // one row vanishes
		func(_, _ int, _ float64) float64 { return 0 },
	} {
		var want mat.Dense
		want.Apply(f, m)
		wantCells(t, valid(m.MapRows(t.Context(), func(i int, out []float64) error {
			columns, values := m.Row(i)
			for k, j := range columns {
				out[k] = f(i, int(j), values[k])
			}
			return nil
		})), &want)
		wantCells(t, sparseOf(valid(space.MapRows(t.Context(), func(i int, out []float32) error {
			for j, v := range space.Row(i) {
				out[j] = float32(f(i, j, float64(v)))
			}
			return nil
		}))), &want)
	}
	small := table("a b", "x y", 1, 0, 0, 2)
	wantFailures(t, map[string]error{
		"refused": failure(small.MapRows(t.Context(), func(int, []float64) error { return errors.New("refused") })),
		`row "b", column "y" is +Inf`: failure(small.MapRows(t.Context(), func(i int, out []float64) error {
			out[0] = 1 / float64(1-i)
			return nil
		})),
		`row "b", column "x" is +Inf`: failure(valid(dsm.AsSpace(t.Context(), small)).MapRows(t.Context(), func(i int, out []float32) error {
			out[0] = 1 / float32(1-i)
			return nil
		})),
	})
}

func TestVocab(t *testing.T) {
	given := []string{"a", "", "caf\xc3"}
	v := valid(dsm.NewVocab(given))
	given[0], v.Labels()[0] = "changed", "changed"
	if i, ok := v.Index("caf\xc3"); !ok || i != 2 || v.Len() != 3 || v.Label(0) != "a" {
		t.Errorf("got %q, and position %d", v.Labels(), i)
	}
	var none *dsm.Vocab
	if _, ok := none.Index("0"); ok || none.Len() != 0 || none.Label(7) != "7" || none.Labels() != nil {
		t.Error("a nil vocabulary is not empty")
	}
	if !none.Equal(nil) || none.Equal(v) || v.Equal(nil) || !words("a b").Equal(words("a b")) || words("a b").Equal(words("b a")) {
		t.Error("Equal is wrong")
	}
}

func TestFindRow(t *testing.T) {
	m := table("horse house mouse Haus hose", "x", 1, 2, 3, 4, 5)
	bare := valid(m.WithLabels(nil, nil))
	if valid(dsm.FindRow(m, "mouse")) != 2 || valid(dsm.FindRow(bare, "4")) != 4 {
		t.Error("found the wrong row")
	}
	for word, want := range map[string][]string{"HOUSE": {"house", "horse", "mouse"}, "haus": {"Haus", "house"}, "zebra": nil, "2": nil} {
		if e, ok := errors.AsType[*dsm.UnknownLabelError](failure(dsm.FindRow(m, word))); !ok || !slices.Equal(e.Suggestions, want) {
			t.Errorf("%s: got %v, want the suggestions %v", word, e, want)
		}
	}
	wantFailures(t, map[string]error{"0 to 4": failure(dsm.FindRow(bare, "5")), `did you mean "Haus" or "house"?`: failure(dsm.FindRow(m, "haus"))})
}

func TestMatchColumns(t *testing.T) {
	rows, labels := table("a b", "z new x", 1, 10, 2, 0, 20, 0), words("x y z")
	matched := valid(dsm.MatchColumns(t.Context(), rows, 3, labels))
	wantTable(t, matched, table("a b", "x y z", 2, 0, 1, 0, 0, 0))
	wantMarginals(t, matched, []float64{13, 20}, []float64{2, 0, 1}, 33)
	wantTable(t, valid(dsm.MatchColumns(t.Context(), valid(rows.WithLabels(words("a b"), nil)), 3, labels)), table("a b", "x y z", 1, 10, 2, 0, 20, 0))
	wantCells(t, valid(dsm.MatchColumns(t.Context(), rows, 3, nil)), rows)
	wantFailures(t, map[string]error{
		"no labels to match": failure(dsm.MatchColumns(t.Context(), rows, 4, nil)),
		"3 labels for 4":     failure(dsm.MatchColumns(t.Context(), rows, 4, labels)),
	})
}

func BenchmarkBuilder(b *testing.B) {
	labels, random := make([]string, 20_000), rand.New(rand.NewPCG(3, 3))
	for i := range labels {
		labels[i] = strconv.Itoa(i)
	}
	for b.Loop() {
		var builder dsm.Builder
		for range 1_000_000 {
			builder.Add(labels[random.IntN(len(labels))], labels[random.IntN(len(labels))], 1)
		}
		valid(builder.Matrix())
	}
}

func ExampleBuilder() {
	var b dsm.Builder
	b.Add("dog", "bark", 3)
	b.Add("cat", "purr", 2)
	b.Add("dog", "bark", 1)
	m, err := b.Matrix()
	if err != nil {
		fmt.Println(err)
		return
	}
	m.DoNonZero(func(i, j int, v float64) { fmt.Println(m.RowLabels().Label(i), m.ColLabels().Label(j), v) })
	// Output:
	// dog bark 4
	// cat purr 2
}
