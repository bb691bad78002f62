package main

import (
	"context"
	"fmt"
	"os"
	"strconv"

	"github.com/semspace/semspace/bench/internal/harness"
	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/dsm/format"
)

// matrixMarketRows read the layouts of Matrix Market that we do not write.
func matrixMarketRows() []harness.Row {
	return []harness.Row{
		matrixMarketRow("symmetric", dictCounts, appendLowerTriangle),
		matrixMarketRow("array", wordVectors, appendArray),
	}
}

func matrixMarketRow(name string, original *harness.Input, spell func([]byte, dsm.Vectors) []byte) harness.Row {
	row := readRow(name, original, format.MatrixMarket, 1.5, "SciPy", "")
	row.Inputs[0] = &harness.Input{File: name + ".mtx", From: []*harness.Input{original}, Build: func(ctx context.Context, path string, from []string) error {
		return os.WriteFile(path, spell([]byte("%%MatrixMarket matrix "), readVectors(ctx, from[0], "")), 0o666)
	}}
	return row
}

func appendLowerTriangle(b []byte, v dsm.Vectors) []byte {
	var body []byte
	entries := 0
	v.(*dsm.Matrix).DoNonZero(func(i, j int, value float64) {
		if j <= i {
			body, entries = fmt.Appendln(body, i+1, j+1, int(value)), entries+1
		}
	})
	rows, cols := v.Dims()
	return append(fmt.Appendf(b, "coordinate real symmetric\n%d %d %d\n", rows, cols, entries), body...)
}

func appendArray(b []byte, v dsm.Vectors) []byte {
	rows, cols := v.Dims()
	b = fmt.Appendf(b, "array real general\n%d %d\n", rows, cols)
	for j := range cols {
		for i := range rows {
			b = append(strconv.AppendFloat(b, v.At(i, j), 'g', -1, 32), '\n')
		}
	}
	return b
}
