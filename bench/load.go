package main

import (
	"context"

	"github.com/semspace/semspace/bench/internal/harness"
	"github.com/semspace/semspace/dsm"
)

var savedVectors = &harness.Input{File: "word-vectors.npz", From: []*harness.Input{wordVectors},
	Build: func(ctx context.Context, path string, from []string) error {
		return dsm.SaveVectors(ctx, path, readVectors(ctx, from[0], ""))
	},
}

// loadRows time opening a .npz file. Every side verifies its checksums; ours also
// checks the values and indexes the labels, which the peers leave unread.
func loadRows() (rows []harness.Row) {
	for _, how := range []string{"load", "map"} {
		rows = append(rows, loadRow(how, "ppmi", dictPPMI, "SciPy"), loadRow(how, "go-ppmi", goPPMI, "SciPy"), loadRow(how, "vectors", savedVectors, "NumPy"))
	}
	return rows
}

func loadRow(how, name string, input *harness.Input, peer string) harness.Row {
	return harness.Row{
		Name: "npz/" + how + "/" + name, Inputs: []*harness.Input{input}, Target: 2,
		Peers: []harness.Peer{{Name: peer, Script: "load.py " + peer}},
		Ours: func(t *harness.Trial) {
			var v dsm.Vectors
			t.Time(func() {
				var err error
				if how == "map" {
					v, _, err = dsm.MapVectors(t.Ctx, t.Inputs[0])
				} else {
					v, err = dsm.LoadVectors(t.Ctx, t.Inputs[0])
				}
				harness.Do(err)
			})
			harness.Save(t, "sketch", sketch(harness.Must(dsm.AsMatrix(t.Ctx, v))))
		},
		Check: func(t *harness.Trial) harness.Verdict { return sameAsOriginal(t, t.Load("sketch"), t.Inputs[0]) },
	}
}
