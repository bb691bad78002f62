package main

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/semspace/semspace/bench/internal/harness"
	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/similarity"
	"github.com/semspace/semspace/svd"
)

const (
	searchCols = 300
	searchK    = 10
)

// reducedInput holds the rank-300 vectors of a matrix, in the layout of normalInput.
func reducedInput(name string, from *harness.Input) *harness.Input {
	return &harness.Input{
		File: name + "-svd300.f32",
		From: []*harness.Input{from},
		Build: func(ctx context.Context, path string, from []string) error {
			space := harness.Must(harness.Must(svd.Exact{Rank: searchCols}.Fit(ctx, loadMatrix(from[0]))).Space(ctx))
			return os.WriteFile(path, harness.Must(binary.Append(nil, binary.LittleEndian, space.Raw())), 0o666)
		},
	}
}

func searchRows() []harness.Row {
	dict, comments, million := reducedInput("dict", dictPPMI), reducedInput("go", goPPMI), normalInput(1_000_000, searchCols, 3)
	rows := []harness.Row{
		search{name: "all/dict", input: dict, target: 2.5}.row("FAISS"),
		search{name: "all/go", input: comments, target: 2.5}.row("FAISS"),
		search{name: "one/dict", input: dict, queries: 20, singly: true, target: 3}.row("FAISS", "NumPy"),
		search{name: "one/million", input: million, queries: 5, singly: true, target: 3}.row("FAISS", "NumPy"),
		search{name: "sparse/dict", input: dictPPMI, queries: 1000, target: 4}.row("SciPy", "scikit-learn"),
		search{name: "sparse/go", input: goPPMI, queries: 1000, target: 4}.row("SciPy", "scikit-learn"),
		search{name: "sparse/manhattan", input: dictPPMI, measure: similarity.Manhattan, queries: 100, target: 2}.row("scikit-learn"),
		search{name: "measure/euclidean", input: dict, measure: similarity.Euclidean, queries: 2000, target: 2}.row("FAISS", "scikit-learn"),
	}
	for _, m := range []similarity.Measure{similarity.Manhattan, similarity.Maximum, similarity.Canberra, similarity.Minkowski(3), similarity.Minkowski(1.5), similarity.JensenShannon} {
		s := search{name: "measure/" + strings.ReplaceAll(string(m), ":", "-"), input: comments, measure: m, queries: 48, target: 2}
		rows = append(rows, s.row("cdist", "FAISS"))
	}
	return rows
}

// A search finds the ten nearest neighbours of some evenly spaced rows.
type search struct {
	name    string
	input   *harness.Input
	measure similarity.Measure
	queries int  // 0 stands for every row
	singly  bool // one query at a time, on an index that is ready
	target  float64
}

func (s search) row(peers ...string) harness.Row {
	if s.measure == "" {
		s.measure = similarity.Cosine
	}
	row := harness.Row{Name: "search/" + s.name, Inputs: []*harness.Input{s.input}, Ours: s.ours, Check: s.check, Target: s.target, Warm: s.singly}
	for _, name := range peers {
		row.Peers = append(row.Peers, harness.Peer{
			Name:   name,
			Script: fmt.Sprint("search.py ", name, " ", s.measure, " ", s.queries, " ", s.singly),
			Needs:  map[string]string{"FAISS": "faiss-cpu", "scikit-learn": "scikit-learn"}[name],
		})
	}
	return row
}

// load returns the vectors and the rows to ask about.
func (s search) load(path string) (v dsm.Vectors, asked []int) {
	if strings.HasSuffix(path, ".npz") {
		v = loadMatrix(path)
	} else {
		m := loadDense(path, int(harness.Must(os.Stat(path)).Size()/4/searchCols), searchCols)
		if s.measure == similarity.JensenShannon {
			for i, value := range m.Data {
				m.Data[i] = max(value, -value)
			}
		}
		v = harness.Must(dsm.NewSpace(m.Rows, m.Cols, m.Data))
	}
	rows, _ := v.Dims()
	if s.queries == 0 {
		s.queries = rows
	}
	for i := range s.queries {
		asked = append(asked, rows/s.queries*i)
	}
	return v, asked
}

func (s search) ours(t *harness.Trial) {
	v, asked := s.load(t.Inputs[0])
	queries, lists := make([]similarity.Query, len(asked)), make([][]similarity.Neighbor, len(asked))
	for i, row := range asked {
		queries[i] = similarity.Row(row)
	}
	index := func() *similarity.Index { return harness.Must(similarity.New(t.Ctx, v, s.measure)) }
	switch options := (similarity.Options{K: searchK}); {
	case s.singly:
		x := index()
		harness.Do(x.Prepare(t.Ctx))
		t.Time(func() {
			for i, q := range queries {
				lists[i] = harness.Must(x.Neighbors(t.Ctx, q, options))
			}
		})
	case s.queries == 0:
		t.Time(func() { lists = harness.Must(index().All(t.Ctx, options)) })
	default:
		t.Time(func() { lists = harness.Must(index().Batch(t.Ctx, queries, options)) })
	}
	var found []int
	for _, n := range slices.Concat(lists...) {
		found = append(found, n.Row)
	}
	harness.Save(t, "neighbors", found)
}

// check compares a sample of the lists with brute force, and all of them with
// the first peer's. Rows may change places only where float32 cannot tell them apart.
func (s search) check(t *harness.Trial) harness.Verdict {
	v, asked := s.load(t.Inputs[0])
	rows, _ := v.Dims()
	found, distance := t.Load("neighbors"), s.plainDistance(v)
	var worst float64
	for i := 0; i < len(asked); i += len(asked)/4 + 1 {
		to, all := distance(asked[i]), make([]float64, rows)
		for row := range all {
			all[row] = to(row)
		}
		all[asked[i]] = math.Inf(1)
		for k, want := range slices.Sorted(slices.Values(all))[:searchK] {
			worst = max(worst, math.Abs(all[int(found[i*searchK+k])]-want)/max(want, 1))
		}
	}
	theirs, same := found, 0
	if len(t.Peers) > 0 {
		theirs = t.Peers[0].Load("neighbors")
	}
	for k, row := range found {
		if row == theirs[k] {
			same++
			continue
		}
		to := distance(asked[k/searchK])
		worst = max(worst, math.Abs(to(int(row))-to(int(theirs[k])))/max(to(int(row)), 1))
	}
	return harness.Verdict{
		OK:     worst <= 1e-4 && len(found) == len(asked)*searchK,
		Detail: fmt.Sprintf("%.3f%% in the same place, scores within %.0e", 100*float64(same)/float64(len(found)), worst),
	}
}

// plainDistance returns distances from one row to others, straight from their definitions.
func (s search) plainDistance(v dsm.Vectors) func(from int) func(to int) float64 {
	return func(from int) func(int) float64 {
		x := mat.Row(nil, from, v)
		length, sum, y := floats.Norm(x, 2), floats.Norm(x, 1), make([]float64, len(x))
		return func(to int) (d float64) {
			if m, ok := v.(*dsm.Matrix); ok {
				columns, values := m.Row(to)
				var dot float64
				for k, j := range columns {
					dot, d = dot+x[j]*values[k], d+math.Abs(x[j]-values[k])-math.Abs(x[j])
				}
				if s.measure == similarity.Manhattan {
					return sum + d
				}
				return 1 - dot/max(length*floats.Norm(values, 2), 1e-300)
			}
			for j, value := range v.(*dsm.Space).Row(to) {
				y[j] = float64(value)
			}
			switch s.measure {
			case similarity.Cosine:
				return 1 - floats.Dot(x, y)/max(length*math.Sqrt(floats.Dot(y, y)), 1e-300)
			case similarity.Canberra:
				for j := range x {
					d += math.Abs(x[j]-y[j]) / max(math.Abs(x[j])+math.Abs(y[j]), 1e-300)
				}
				return d
			case similarity.JensenShannon:
				if floats.Sum(y) == 0 || sum == 0 {
					return math.Ln2
				}
				floats.Scale(sum/floats.Sum(y), y)
				return stat.JensenShannon(x, y) / sum
			}
			return floats.Distance(x, y, map[similarity.Measure]float64{
				similarity.Euclidean: 2, similarity.Manhattan: 1, similarity.Maximum: math.Inf(1),
				similarity.Minkowski(3): 3, similarity.Minkowski(1.5): 1.5,
			}[s.measure])
		}
	}
}
