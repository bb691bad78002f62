package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/semspace/semspace/bench/internal/harness"
	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/format"
)

// wordVectors has the size of a small published model.
var wordVectors = &harness.Input{File: "word-vectors.bin", Build: func(ctx context.Context, path string, _ []string) error {
	const words, dim = 50_000, 300
	random, values := rand.New(rand.NewPCG(1, 0)), make([]float32, words*dim)
	for k := range values {
		values[k] = float32(random.NormFloat64() / 4)
	}
	space := harness.Must(dsm.NewSpace(words, dim, values))
	return format.WriteFile(ctx, path, harness.Must(space.WithLabels(numberedWords(words), nil)), format.WriteOptions{})
}}

func numberedWords(n int) *dsm.Vocab {
	words := make([]string, n)
	for i := range words {
		words[i] = "w" + strconv.Itoa(i)
	}
	return harness.Must(dsm.NewVocab(words))
}

func formatRows() []harness.Row {
	return append(matrixMarketRows(),
		readRow("ppmi", dictPPMI, format.MatrixMarket, 1.5, "SciPy", ""),
		readRow("counts", dictCounts, format.MatrixMarket, 1.5, "SciPy", ""),
		readRow("go-ppmi", goPPMI, format.MatrixMarket, 1.5, "SciPy", ""),
		readRow("vectors", wordVectors, format.Word2Vec, 10, "gensim", "gensim"),
		readRow("vectors", wordVectors, format.Word2VecBinary, 2, "gensim", "gensim"),
		readRow("vectors", wordVectors, format.Table, 2, "pandas", "pandas"),
		readRow("termdoc", dictTermDoc, format.SVMlight, 2, "scikit-learn", "scikit-learn"),
		readRow("counts", dictCounts, format.Triplets, 2, "pandas", "pandas"),
		writeRow("ppmi", dictPPMI, format.MatrixMarket, "SciPy", ""),
		writeRow("counts", dictCounts, format.MatrixMarket, "SciPy", ""),
		writeRow("termdoc", dictTermDoc, format.SVMlight, "scikit-learn", "scikit-learn"),
		writeRow("vectors", wordVectors, format.Word2Vec, "gensim", "gensim"),
		writeRow("vectors", wordVectors, format.Word2VecBinary, "gensim", "gensim"),
	)
}

func readVectors(ctx context.Context, path string, f format.Format) dsm.Vectors {
	return harness.Must(format.ReadFile(ctx, path, format.ReadOptions{Format: f}))
}

func readRow(name string, original *harness.Input, f format.Format, target float64, peer, needs string) harness.Row {
	stem := strings.TrimSuffix(original.File, filepath.Ext(original.File))
	file := &harness.Input{File: stem + "." + string(f), From: []*harness.Input{original}}
	file.Build = func(ctx context.Context, path string, from []string) error {
		v := readVectors(ctx, from[0], "")
		if m, ok := v.(*dsm.Matrix); ok {
			rows, cols := m.Dims()
			v = harness.Must(m.WithLabels(numberedWords(rows), numberedWords(cols)))
		}
		return format.WriteFile(ctx, path, v, format.WriteOptions{DropLabels: true})
	}
	return harness.Row{
		Name: fmt.Sprintf("read/%s/%s", f, name), Inputs: []*harness.Input{file, original}, Target: target,
		Peers: []harness.Peer{{Name: peer, Script: "formats.py read " + string(f), Needs: needs}},
		Ours: func(t *harness.Trial) {
			var v dsm.Vectors
			t.Time(func() { v = readVectors(t.Ctx, t.Inputs[0], f) })
			m := harness.Must(dsm.AsMatrix(t.Ctx, v))
			if _, cols := m.Dims(); f == format.Triplets { // columns are numbered as they appear
				m = harness.Must(dsm.MatchColumns(t.Ctx, m, cols, numberedWords(cols)))
			}
			harness.Save(t, "sketch", sketch(m))
		},
		Check: func(t *harness.Trial) harness.Verdict { return sameAsOriginal(t, t.Load("sketch"), t.Inputs[1]) },
	}
}

// writeRow writes to a plain file, since no peer waits for the disk as WriteFile does.
func writeRow(name string, original *harness.Input, f format.Format, peer, needs string) harness.Row {
	return harness.Row{
		Name: fmt.Sprintf("write/%s/%s", f, name), Inputs: []*harness.Input{original}, Target: 2,
		Peers: []harness.Peer{{Name: peer, Script: "formats.py write " + string(f), Needs: needs}},
		Ours: func(t *harness.Trial) {
			v := readVectors(t.Ctx, t.Inputs[0], "")
			file := harness.Must(os.Create(filepath.Join(t.Dir, "written")))
			t.Time(func() {
				harness.Do(format.Write(t.Ctx, file, v, format.WriteOptions{Format: f, DropLabels: true}))
				harness.Do(file.Close())
			})
		},
		Check: func(t *harness.Trial) harness.Verdict {
			written := harness.Must(dsm.AsMatrix(t.Ctx, readVectors(t.Ctx, filepath.Join(t.Dir, "written"), f)))
			return sameAsOriginal(t, sketch(written), t.Inputs[0])
		},
	}
}

func sameAsOriginal(t *harness.Trial, got []float64, original string) harness.Verdict {
	want := sketch(harness.Must(dsm.AsMatrix(t.Ctx, readVectors(t.Ctx, original, ""))))
	miss := floats.Distance(got, want, 2) / floats.Norm(want, 2)
	return harness.Verdict{OK: miss <= 1e-7, Detail: fmt.Sprintf("error %.0e", miss)}
}
