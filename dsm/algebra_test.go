package dsm_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
)

func denseOf(m *dsm.Matrix) *mat.Dense {
	rows, cols := m.Dims()
	d := mat.NewDense(rows, cols, nil)
	m.DoNonZero(d.Set)
	return d
}

// picker returns the matrix that, multiplied from the left, picks the given rows of n.
func picker(rows []int, n int) *mat.Dense {
	p := mat.NewDense(len(rows), n, nil)
	for k, i := range rows {
		p.Set(k, i, 1)
	}
	return p
}

func TestAlgebraAgreesWithDenseAlgebra(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	// The sizes reach each way of summing rows, and work that is cut into tasks.
	for n, size := range [][3]int{{1, 1, 1}, {7, 5, 9}, {40, 60, 300}, {30, 9000, 200}, {30, 9000, 9000}, {90, 300, 20_000}, {400, 900, 500_000}} {
		rows, cols, draws := size[0], size[1], size[2]
		ctx := dsm.WithWorkers(t.Context(), 1+n%4)
		a, b, c := randomCells(random, rows, cols, draws), randomCells(random, rows, cols, draws), randomCells(random, rows, cols, draws)
		da, db, dc := denseOf(a), denseOf(b), denseOf(c)
		check := func(got *dsm.Matrix, compute func(want *mat.Dense)) {
			t.Helper()
			var want mat.Dense
			compute(&want)
			wantCells(t, got, &want)
		}
		wantCells(t, valid(a.Transpose(ctx)), da.T())
		check(valid(dsm.Add(ctx, a, b)), func(want *mat.Dense) { want.Add(da, db) })
		check(valid(dsm.Add(ctx, a, b, c)), func(want *mat.Dense) { want.Add(da, db); want.Add(want, dc) })
		check(valid(dsm.StackRows(ctx, a, b)), func(want *mat.Dense) { want.Stack(da, db) })
		check(valid(dsm.StackCols(ctx, a, b)), func(want *mat.Dense) { want.Augment(da, db) })
		check(valid(dsm.Product(ctx, a, b.T())), func(want *mat.Dense) { want.Mul(da, db.T()) })
		for _, draws := range []int{rows, 50 * rows} {
			square := randomCells(random, rows, rows, draws)
			check(valid(dsm.Product(ctx, square, a)), func(want *mat.Dense) { want.Mul(denseOf(square), da) })
		}
		someRows, someCols := random.Perm(rows)[:rows/2+1], random.Perm(cols)[:min(cols/2+1, 200)]
		for _, someCols := range [][]int{someCols, slices.Sorted(slices.Values(someCols))} {
			subset := func(want *mat.Dense) { want.Product(picker(someRows, rows), da, picker(someCols, cols).T()) }
			check(valid(a.Subset(ctx, dsm.ByIndex(someRows), dsm.ByIndex(someCols))), subset)
			check(sparseOf(valid(valid(dsm.AsSpace(ctx, a)).Subset(ctx, dsm.ByIndex(someRows), dsm.ByIndex(someCols)))), subset)
		}
		lastDigit := func(label string) string { return label[len(label)-1:] }
		check(valid(valid(a.MergeCols(ctx, lastDigit)).MergeRows(ctx, lastDigit)), func(want *mat.Dense) {
			want.ReuseAs(min(rows, 10), min(cols, 10))
			a.DoNonZero(func(i, j int, v float64) { want.Set(i%10, j%10, want.At(i%10, j%10)+v) })
		})
	}
}

func pets() *dsm.Matrix { return table("cat dog eel", "run eat swim", 1, 2, 0, 3, 4, 5, 0, 0, 6) }

func TestSubsetKeepsTheMarginals(t *testing.T) {
	ctx := t.Context()
	part := valid(pets().Subset(ctx, dsm.ByLabel{"eel", "cat"}, dsm.Where(func(l dsm.Line) bool { return l.Marginal > 4 })))
	wantTable(t, part, table("eel cat", "eat swim", 0, 6, 2, 0))
	wantMarginals(t, part, []float64{6, 3}, []float64{6, 11}, 21)
	wantMarginals(t, valid(valid(part.Subset(ctx, nil, dsm.ByIndex{1})).Transpose(ctx)), []float64{11}, []float64{6, 3}, 21)
	wantTable(t, valid(pets().Subset(ctx, nil, nil)), pets())
	if rows, cols := valid(pets().Subset(ctx, dsm.ByIndex(nil), dsm.Where(func(dsm.Line) bool { return false }))).Dims(); rows+cols != 0 {
		t.Errorf("picking nothing gave %d × %d", rows, cols)
	}
	space := valid(valid(dsm.AsSpace(ctx, pets())).Subset(ctx, dsm.Where(func(l dsm.Line) bool { return l.NNZ > 1 && l.Label != "cat" }), nil))
	wantTable(t, sparseOf(space), table("dog", "run eat swim", 3, 4, 5))
}

func TestPruneEqualsRepeatedSubsets(t *testing.T) {
	random, enough := rand.New(rand.NewPCG(6, 6)), dsm.Where(func(l dsm.Line) bool { return l.NNZ >= 3 })
	for range 30 {
		m := randomCells(random, 60, 50, 100+random.IntN(400))
		want := m
		for cells := -1; cells != 0; {
			rows, cols := want.Dims()
			want = valid(want.Subset(t.Context(), enough, enough))
			r, c := want.Dims()
			cells = rows - r + cols - c
		}
		got, f := valid(m.Prune(t.Context(), enough, enough)), want.Marginals()
		wantCells(t, got, want)
		wantMarginals(t, got, f.Rows, f.Cols, f.Total)
	}
}

// A path loses only its two ends in each pass, so whole passes would take quadratic time.
func TestPruneUnravelsALongPath(t *testing.T) {
	var b dsm.Builder
	for i := range 50_000 {
		b.Add(strconv.Itoa(i), strconv.Itoa(i), 1)
		b.Add(strconv.Itoa(i), strconv.Itoa(i+1), 1)
	}
	tests := 0
	twoCells := func(l dsm.Line) bool { tests++; return l.NNZ >= 2 }
	if left := valid(valid(b.Matrix()).Prune(t.Context(), twoCells, twoCells)); left.NNZ() != 0 || tests > 300_000 {
		t.Errorf("%d cells are left after %d tests", left.NNZ(), tests)
	}
}

func TestCombiningMatchesLabels(t *testing.T) {
	ctx, more := t.Context(), table("fox dog", "swim bark", 1, 2, -5, 7)
	wantTable(t, valid(dsm.Add(ctx, pets(), more)), table("cat dog eel fox", "run eat swim bark", 1, 2, 0, 0, 3, 4, 0, 7, 0, 0, 6, 0, 0, 0, 1, 2))
	wantTable(t, valid(dsm.Add(ctx, valid(new(dsm.Builder).Matrix()), &dsm.Matrix{}, pets())), pets())
	wantTable(t, valid(dsm.StackRows(ctx, table("ant", "dig eat", 8, 9), more)), table("ant fox dog", "dig eat swim bark", 8, 9, 0, 0, 0, 0, 1, 2, 0, 0, -5, 7))
	wantTable(t, valid(dsm.StackCols(ctx, table("dog", "dig", 8), more)), table("dog fox", "dig swim bark", 8, -5, 7, 0, 1, 2))
	wantTable(t, valid(dsm.Product(ctx, table("text", "eel unknown cat", 1, 5, 2), pets())), table("text", "run eat swim", 2, 4, 6))
}

func TestMarginalsFollowACombination(t *testing.T) {
	ctx := t.Context()
	cat, dog := valid(pets().Subset(ctx, dsm.ByLabel{"cat"}, nil)), valid(pets().Subset(ctx, dsm.ByLabel{"dog"}, nil))
	wantMarginals(t, valid(dsm.StackRows(ctx, dog, cat)), []float64{12, 3}, []float64{4, 6, 11}, 21)
	wantMarginals(t, valid(dsm.StackRows(ctx, cat, table("ant", "eat", 2))), []float64{3, 2}, []float64{4, 8, 11}, 23)
	wantMarginals(t, valid(dsm.Add(ctx, cat, cat)), []float64{6}, []float64{8, 12, 22}, 42)
	wantMarginals(t, valid(cat.MergeCols(ctx, func(verb string) string { return strconv.Itoa(len(verb)) })), []float64{3}, []float64{10, 11}, 21)
	wantMarginals(t, valid(dsm.Add(ctx, pets(), pets())), []float64{6, 24, 12}, []float64{8, 12, 22}, 42)
}

func TestAlgebraNamesTheCause(t *testing.T) {
	ctx, m, huge := t.Context(), pets(), table("a", "a b", 1e308, 1e308)
	bare, one := valid(m.WithLabels(nil, nil)), sparseOf(mat.NewDense(1, 1, []float64{1}))
	column := sparseOf(mat.NewDense(50_000, 1, slices.Repeat([]float64{1}, 50_000)))
	wantFailures(t, map[string]error{
		`did you mean "swim"`:            failure(m.Subset(ctx, nil, dsm.ByLabel{"swam"})),
		"3 columns have no labels":       failure(bare.Subset(ctx, nil, dsm.ByLabel{"swim"})),
		"no row 3":                       failure(m.Subset(ctx, dsm.ByIndex{3}, nil)),
		`row "cat" is picked twice`:      failure(m.Subset(ctx, dsm.ByIndex{0, 0}, nil)),
		"no matrices":                    failure(dsm.Add(ctx)),
		"matrix 2 is nil":                failure(dsm.Add(ctx, m, nil)),
		"but matrix 2 has none":          failure(dsm.Add(ctx, m, bare)),
		"3 rows but matrix 2 has 1":      failure(dsm.Add(ctx, bare, one)),
		`label "cat" is at both`:         failure(dsm.StackRows(ctx, m, m)),
		"renames labels is nil":          failure(m.MergeRows(ctx, nil)),
		"should one be transposed":       failure(dsm.Product(ctx, m, m)),
		"cannot multiply 3 columns by 1": failure(dsm.Product(ctx, bare, one)),
		"more than 24 GiB":               failure(dsm.Product(ctx, column, column.T())),
		`row "a", column "a" is +Inf`:    failure(dsm.Add(ctx, huge, huge)),
		`column "a" is +Inf`:             failure(dsm.Product(ctx, huge, huge.T())),
		`column "all" is +Inf`:           failure(huge.MergeCols(ctx, func(string) string { return "all" })),
	})
}

func algebraJobs(a, b *dsm.Matrix) map[string]func(context.Context) (*dsm.Matrix, error) {
	even := dsm.Where(func(l dsm.Line) bool { return l.Index%2 == 0 })
	enough := func(l dsm.Line) bool { return l.NNZ >= 20 }
	sample := valid(a.Subset(context.Background(), dsm.Where(func(l dsm.Line) bool { return l.Index%100 == 50 }), nil))
	return map[string]func(context.Context) (*dsm.Matrix, error){
		"Transpose": a.Transpose,
		"Subset":    func(ctx context.Context) (*dsm.Matrix, error) { return a.Subset(ctx, even, even) },
		"Prune":     func(ctx context.Context) (*dsm.Matrix, error) { return a.Prune(ctx, enough, enough) },
		"Add":       func(ctx context.Context) (*dsm.Matrix, error) { return dsm.Add(ctx, a, b) },
		"StackCols": func(ctx context.Context) (*dsm.Matrix, error) { return dsm.StackCols(ctx, a, b) },
		"Product":   func(ctx context.Context) (*dsm.Matrix, error) { return dsm.Product(ctx, sample, b) },
		"MergeCols": func(ctx context.Context) (*dsm.Matrix, error) {
			return a.MergeCols(ctx, func(label string) string { return label[1:] })
		},
	}
}

func TestAlgebraStopsWithItsContext(t *testing.T) {
	m := randomCells(rand.New(rand.NewPCG(7, 7)), 200, 200, 20_000)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for name, job := range algebraJobs(m, m) {
		if _, err := job(ctx); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func BenchmarkAlgebra(b *testing.B) {
	random := rand.New(rand.NewPCG(8, 8))
	for name, job := range algebraJobs(randomCells(random, 30_000, 30_000, 4_000_000), randomCells(random, 30_000, 30_000, 4_000_000)) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				valid(job(b.Context()))
			}
		})
	}
}

func ExampleMatrix_Subset() {
	var b dsm.Builder
	b.Add("cat", "purr", 2)
	b.Add("dog", "eat", 3)
	b.Add("cat", "eat", 5)
	counts, _ := b.Matrix()
	shared := dsm.Where(func(column dsm.Line) bool { return column.NNZ >= 2 })
	part, _ := counts.Subset(context.Background(), dsm.ByLabel{"cat"}, shared)
	fmt.Println(part.ColLabels().Labels(), part.At(0, 0), part.Marginals())
	// Output: [eat] 5 {[7] [8] 10}
}

func ExampleAdd() {
	var news, fiction dsm.Builder
	news.Add("Dog", "bite", 2)
	fiction.Add("dog", "talk", 1)
	fiction.Add("dog", "bite", 1)
	a, _ := news.Matrix()
	b, _ := fiction.Matrix()
	ctx := context.Background()
	sum, _ := dsm.Add(ctx, a, b)
	merged, _ := sum.MergeRows(ctx, strings.ToLower)
	fmt.Println(merged.RowLabels().Labels(), merged.ColLabels().Labels(), mat.Row(nil, 0, merged))
	// Output: [dog] [bite talk] [3 1]
}
