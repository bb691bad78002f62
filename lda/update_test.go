package lda_test

import (
	"bytes"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/lda"
)

func TestUpdateSharpensTheTopics(t *testing.T) {
	p := newPlant(8, 400, 0.05, 0.2, 0.2, 0.2)
	first, _ := p.documents(60, 50)
	more, _ := p.documents(600, 50)
	first, more = must(first.WithLabels(nil, first.ColLabels())), must(more.WithLabels(nil, more.ColLabels()))
	old := must(lda.Gibbs{Topics: 3}.Fit(t.Context(), first))
	m := must(dsm.Update(t.Context(), old, more)).(*lda.Model)
	if before, after := p.match(t, old, 0.2), p.match(t, m, 0.05); !slices.Equal(before, after) {
		t.Errorf("the topics %v have become %v", before, after)
	}
	var want mat.Dense
	want.Stack(old.Vectors(), must(m.Project(t.Context(), more)))
	if !mat.Equal(m.Vectors(), &want) {
		t.Error("the vectors are not the old ones, followed by the projected new rows")
	}
	if trimmed := must(dsm.Update(t.Context(), old.Trim(), more)).(*lda.Model); trimmed.Vectors() != nil || !mat.Equal(trimmed.Components(), m.Components()) {
		t.Error("a trimmed model is updated in another way")
	}
}

func TestFixedPriorsStayFixed(t *testing.T) {
	list := newPlant(9, 200, 0.05, 0.2, 0.2).stream(2, 100)
	var file bytes.Buffer
	if err := dsm.WriteModel(t.Context(), &file, must(lda.Gibbs{Topics: 2, Alpha: 0.5, Eta: 0.25}.Fit(t.Context(), list[0]))); err != nil {
		t.Fatal(err)
	}
	start := must(dsm.ReadModel(t.Context(), bytes.NewReader(file.Bytes()), int64(file.Len()), lda.Decoders())).(*lda.Model)
	if m := must(lda.Stream{Start: start}.Fit(t.Context(), batches(list[1]))); m.Eta() != 0.25 || !slices.Equal(m.Alpha(), []float64{0.5, 0.5}) {
		t.Errorf("alpha is %v and eta is %v", m.Alpha(), m.Eta())
	}
}
