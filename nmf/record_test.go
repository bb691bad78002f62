package nmf_test

import (
	"bytes"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/nmf"
)

func TestLoadedModelKeepsItsFit(t *testing.T) {
	m := must(nmf.PLSA{Rank: 3}.Fit(t.Context(), noisyCounts(30, 20, 3)))
	var file bytes.Buffer
	if err := dsm.WriteModel(t.Context(), &file, m); err != nil {
		t.Fatal(err)
	}
	got := must(dsm.ReadModel(t.Context(), bytes.NewReader(file.Bytes()), int64(file.Len()), nmf.Decoders())).(*nmf.PLSAModel)
	if got.LogLikelihood() != m.LogLikelihood() || got.Loss() != m.Loss() || !got.Converged() ||
		!slices.Equal(got.Losses(), m.Losses()) || !mat.Equal(must(got.Documents()), must(m.Documents())) {
		t.Error("the loaded model differs")
	}
}

func TestDamagedRecordsAreRefused(t *testing.T) {
	m := must(nmf.Frobenius{Rank: 2}.Fit(t.Context(), noisyCounts(30, 20, 3)))
	for name, damage := range map[string]func(r *dsm.Record){
		"method":              func(r *dsm.Record) { r.Options = []byte(`{"method":"plsa"}`) },
		"no components":       func(r *dsm.Record) { delete(r.Arrays, "components") },
		"negative components": func(r *dsm.Record) { r.Arrays["components"] = dsm.NewArray([]float32{1, -1}, 2, 1) },
		"short penalties":     func(r *dsm.Record) { r.Arrays["l1"] = dsm.NewArray([]float64{1}) },
		"negative penalties":  func(r *dsm.Record) { r.Arrays["l2"] = dsm.NewArray([]float64{1, -1}) },
		"wide vectors":        func(r *dsm.Record) { r.Vectors = m.Components() },
	} {
		r := must(m.Record())
		damage(r)
		if _, err := nmf.Decoders()[r.Kind](t.Context(), r); err == nil {
			t.Errorf("%s: the record is accepted", name)
		}
	}
}
