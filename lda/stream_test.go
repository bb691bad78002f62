package lda_test

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/lda"
)

// stream returns batches that differ in their columns, and share their row labels.
func (p plant) stream(n, rows int) (list []mat.Matrix) {
	for range n {
		batch, _ := p.documents(rows, 50)
		list = append(list, batch)
	}
	return list
}

func TestStreamFindsPlantedTopics(t *testing.T) {
	p := newPlant(4, 400, 0.05, 0.2, 0.2, 0.2, 0.2)
	list, options := p.stream(40, 25), lda.Stream{Topics: 4, Cells: 4000}
	m := must(options.Fit(t.Context(), batches(list...)))
	checkDistributions(t, m.Components())
	p.match(t, m, 0.06)
	if m.Vectors() != nil {
		t.Error("the model holds vectors")
	}
	if alone := must(options.Fit(dsm.WithWorkers(t.Context(), 1), batches(list...))); !mat.Equal(alone.Components(), m.Components()) {
		t.Error("one worker gives other topics")
	}
}

func TestStreamContinuesASavedModel(t *testing.T) {
	p := newPlant(5, 400, 0.05, 0.2, 0.2, 0.2)
	list, options := p.stream(2, 200), lda.Stream{Topics: 3, Cells: 1}
	first := must(options.Fit(t.Context(), batches(list[0])))
	var file bytes.Buffer
	if err := dsm.WriteModel(t.Context(), &file, first); err != nil {
		t.Fatal(err)
	}
	start := must(dsm.ReadModel(t.Context(), bytes.NewReader(file.Bytes()), int64(file.Len()), lda.Decoders())).(*lda.Model)
	if same := must(lda.Stream{Start: start}.Fit(t.Context(), batches())); !mat.EqualApprox(same.Components(), first.Components(), 1e-6) {
		t.Error("an empty stream changes the topics")
	}
	continued := must(lda.Stream{Start: start}.Fit(t.Context(), batches(list[1])))
	if before, after := p.match(t, first, 0.1), p.match(t, continued, 0.06); !slices.Equal(before, after) {
		t.Errorf("the topics %v have become %v", before, after)
	}
	if !mat.Equal(must(start.Project(t.Context(), list[1])), must(first.Project(t.Context(), list[1]))) {
		t.Error("continuing changed the model to start from")
	}
}

func TestHalfLifeFollowsAChange(t *testing.T) {
	old, fresh := newPlant(6, 300, 0.05, 0.2, 0.2, 0.2), newPlant(7, 300, 0.05, 0.2, 0.2, 0.2)
	list := append(old.stream(8, 80), fresh.stream(8, 80)...)
	heldOut, _ := fresh.documents(100, 50)
	perplexity := func(halfLife int, list []mat.Matrix) float64 {
		m := must(lda.Stream{Topics: 3, Cells: 1, HalfLife: halfLife}.Fit(t.Context(), batches(list...)))
		return must(m.Perplexity(t.Context(), heldOut))
	}
	following, lasting, freshAlone := perplexity(80, list), perplexity(0, list), perplexity(0, list[8:])
	if following > 0.8*lasting || following > 1.1*freshAlone {
		t.Errorf("the perplexity is %.1f with a half-life, %.1f without, and %.1f without the old rows", following, lasting, freshAlone)
	}
}

func TestStreamErrors(t *testing.T) {
	a, broken := mat.NewDense(1, 2, []float64{1, 2}), errors.New("broken")
	start := must(lda.Gibbs{Topics: 2}.Fit(t.Context(), a))
	for _, s := range []lda.Stream{{Cells: -1}, {HalfLife: -1}, {Topics: -1}, {Topics: 3, Start: start}} {
		if _, err := s.Fit(t.Context(), batches(a)); err == nil {
			t.Errorf("%+v is accepted", s)
		}
	}
	for name, list := range map[string][]mat.Matrix{"nothing": nil, "zeros": {mat.NewDense(2, 2, nil)}, "two widths": {a, mat.NewDense(1, 1, []float64{1})}} {
		if _, err := (lda.Stream{Cells: 1}).Fit(t.Context(), batches(list...)); err == nil {
			t.Errorf("a stream of %s is accepted", name)
		}
	}
	if _, err := (lda.Stream{}).Fit(t.Context(), func(yield func(mat.Matrix, error) bool) { yield(nil, broken) }); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}
