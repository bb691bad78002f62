package similarity

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/semspace/semspace/dsm"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func everyMeasure() []Measure {
	return append(Measures(), Minkowski(0), Minkowski(0.5), Minkowski(2.5))
}

// define computes a score straight from its definition.
func define(m Measure, x, y []float64) float64 {
	sum := func(term func(a, b float64) float64) (total float64) {
		for i := range x {
			if x[i] != 0 || y[i] != 0 {
				total += term(x[i], y[i])
			}
		}
		return total
	}
	sx, sy := floats.Norm(x, 1), floats.Norm(y, 1)
	switch m {
	case Cosine:
		return max(-1, min(1, ratio(floats.Dot(x, y), floats.Norm(x, 2)*floats.Norm(y, 2), 0)))
	case Angle:
		return math.Acos(define(Cosine, x, y)) * 180 / math.Pi
	case Dot:
		return floats.Dot(x, y)
	case Euclidean:
		return floats.Distance(x, y, 2)
	case Manhattan:
		return floats.Distance(x, y, 1)
	case Maximum:
		return floats.Distance(x, y, math.Inf(1))
	case Canberra:
		return sum(func(a, b float64) float64 { return math.Abs(a-b) / (math.Abs(a) + math.Abs(b)) })
	case Jaccard:
		return ratio(sum(math.Min), sum(math.Max), 1)
	case Overlap:
		return ratio(sum(math.Min), sx, 1)
	case Lin:
		return ratio(sum(func(a, b float64) float64 { return (a + b) * math.Ceil(min(a, b, 1)) }), sx+sy, 0)
	case Hellinger:
		if sx == 0 || sy == 0 {
			return 1
		}
		return math.Sqrt(sum(func(a, b float64) float64 { return math.Pow(math.Sqrt(a/sx)-math.Sqrt(b/sy), 2) }) / 2)
	case JensenShannon:
		if sx == 0 || sy == 0 {
			return math.Ln2
		}
		return stat.JensenShannon(floats.ScaleTo(slices.Clone(x), 1/sx, x), floats.ScaleTo(slices.Clone(y), 1/sy, y))
	}
	p := must(strconv.ParseFloat(strings.TrimPrefix(string(m), "minkowski:"), 64))
	total := sum(func(a, b float64) float64 {
		if a == b {
			return 0
		}
		return math.Pow(math.Abs(a-b), p)
	})
	return math.Pow(total, 1/max(p, 1))
}

// near compares scores. An angle near 0° or 180° has only half the digits of its cosine.
func near(m Measure, got, want float64) bool {
	if m == Angle {
		got, want = math.Cos(got*math.Pi/180), math.Cos(want*math.Pi/180)
	}
	return math.Abs(got-want) <= 1e-11*max(1, math.Abs(want))
}

// layouts returns the rows in sparse and in dense form.
func layouts(t testing.TB, rows [][]float64, labels ...string) []dsm.Vectors {
	m := must(dsm.AsMatrix(t.Context(), mat.NewDense(len(rows), len(rows[0]), slices.Concat(rows...))))
	if labels != nil {
		m = must(m.WithLabels(must(dsm.NewVocab(labels)), nil))
	}
	return []dsm.Vectors{m, must(dsm.AsSpace(t.Context(), m))}
}

// awkwardRows returns float32 values with copies, near copies, multiples and zeros among them.
func awkwardRows(rng *rand.Rand, n, cols int, negative bool) [][]float64 {
	rows, density, offset := make([][]float64, n), 0.05+rng.Float64(), []float64{0, 0, 100}[rng.IntN(3)]
	for i := range rows {
		row := make([]float64, cols)
		switch kind := rng.IntN(10); {
		case kind == 0:
		case kind < 5 && i > 0:
			floats.ScaleTo(row, []float64{1, 1, 2, 3}[rng.IntN(4)], rows[rng.IntN(i)])
			row[rng.IntN(cols)] *= 1 + []float64{0, 2e-7, 1e-4, 1e-2}[rng.IntN(4)]
		default:
			for j := range row {
				if rng.Float64() < density {
					if row[j] = offset + rng.NormFloat64(); !negative {
						row[j] = math.Abs(row[j])
					}
				}
				if kind == 9 {
					row[j] = math.Round(row[j])
				}
			}
		}
		for j, v := range row {
			row[j] = float64(float32(v))
		}
		rows[i] = row
	}
	return rows
}

// sortedByScore is a search that scores every row with [Index.Score].
func sortedByScore(x *Index, q Query, omit int, o Options) []Neighbor {
	var all []Neighbor
	for row := range x.rows {
		score := must(x.Score(q, Row(row)))
		if row != omit && (o.Keep == nil || o.Keep(row)) && (o.Threshold == nil || x.signed(score) >= x.signed(*o.Threshold)) {
			all = append(all, Neighbor{row, x.label(row), score})
		}
	}
	slices.SortStableFunc(all, func(a, b Neighbor) int {
		return closestFirst(scored{0, x.signed(a.Score)}, scored{0, x.signed(b.Score)})
	})
	if o.K > 0 {
		all = all[:min(o.K, len(all))]
	}
	return all
}

// onEveryPath returns the neighbours of q, having checked that every way to find them agrees with sorting all scores.
func onEveryPath(t *testing.T, v dsm.Vectors, m Measure, q Query, o Options) []Neighbor {
	t.Helper()
	ctx, omit := t.Context(), -1
	x := must(New(ctx, v, m))
	if q.kind == ownRow {
		omit = q.row
	}
	want := sortedByScore(x, q, omit, o)
	check := func(path string, got []Neighbor) {
		t.Helper()
		if !slices.Equal(got, want) {
			t.Fatalf("%s of %T, %s:\ngot  %v\nwant %v", m, v, path, got, want)
		}
	}
	check("first query", must(x.Neighbors(ctx, q, o)))
	if x.accelerator.Load() != nil {
		t.Fatal("one query built the accelerator")
	}
	for _, workers := range []int{1, 3} {
		ctx := dsm.WithWorkers(ctx, workers)
		for _, list := range must(x.Batch(ctx, slices.Repeat([]Query{q}, 15), o)) {
			check(fmt.Sprint("batch on ", workers), list)
		}
		check(fmt.Sprint("later query on ", workers), must(x.Neighbors(ctx, q, o)))
	}
	return want
}
