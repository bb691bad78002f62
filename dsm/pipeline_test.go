package dsm_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
)

// adder is a reducer, and its own model, that makes each cell 10 × cell + digit.
type adder struct {
	digit   float64
	vectors dsm.Vectors
}

func (a adder) Reduce(ctx context.Context, rows mat.Matrix) (_ dsm.Model, err error) {
	a.vectors, err = a.Project(ctx, rows)
	return a, err
}

func (a adder) Vectors() dsm.Vectors { return a.vectors }
func (a adder) Trim() dsm.Model      { return adder{digit: a.digit} }

func (a adder) Project(ctx context.Context, rows mat.Matrix) (dsm.Vectors, error) {
	var sum mat.Dense
	sum.Apply(func(_, _ int, v float64) float64 { return 10*v + a.digit }, rows)
	return dsm.AsMatrix(ctx, &sum)
}

func TestPipelineRunsNestedStepsInOrder(t *testing.T) {
	p := dsm.Pipeline{adder{digit: 1}, dsm.Pipeline{adder{digit: 2}, adder{digit: 3}}, adder{digit: 4}}
	model := valid(p.Fit(t.Context(), table("a", "x", 9)))
	if fitted, projected := model.Vectors().At(0, 0), valid(model.Project(t.Context(), table("a", "x", 7))).At(0, 0); fitted != 91234 || projected != 71234 {
		t.Errorf("fitted %v and projected %v", fitted, projected)
	}
	for i, step := range model.Steps() {
		if step.(adder).digit != float64(i+1) || (step.Vectors() != nil) != (i == 3) {
			t.Errorf("step %d is %v; only the last should keep its vectors", i, step)
		}
	}
	last, _ := dsm.Step[adder](model)
	itself, _ := dsm.Step[*dsm.PipelineModel](model)
	if _, found := dsm.Step[*adder](model); found || last.digit != 4 || itself != model {
		t.Errorf("Step found %v, %v and %v", found, last, itself)
	}
}

func TestPipelineFailures(t *testing.T) {
	m := table("a", "x", 1e307)
	wantFailures(t, map[string]error{
		"no steps": failure(dsm.Pipeline{}.Reduce(t.Context(), m)),
		"step 2":   failure(dsm.Pipeline{adder{}, nil}.Reduce(t.Context(), m)),
	})
	model, err := dsm.Pipeline{adder{}, adder{}}.Reduce(t.Context(), m)
	if _, ok := errors.AsType[*dsm.CellError](err); !ok || model != nil {
		t.Errorf("a step that overflows gave %v and %v", model, err)
	}
}

func TestProgressReportsNeverOverlap(t *testing.T) {
	dsm.Report(t.Context(), dsm.Progress{})
	dsm.Report(dsm.WithProgress(t.Context(), nil), dsm.Progress{})
	var done int64
	ctx := dsm.WithProgress(t.Context(), func(p dsm.Progress) { done += p.Done })
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			for range 10_000 {
				dsm.Report(ctx, dsm.Progress{Done: 1})
			}
		})
	}
	if wg.Wait(); done != 40_000 {
		t.Errorf("%d reports arrived, want 40000", done)
	}
}

func ExampleWithProgress() {
	ctx := dsm.WithProgress(context.Background(), func(p dsm.Progress) { fmt.Printf("%s: %d of %d\n", p.Stage, p.Done, p.Total) })
	dsm.Report(ctx, dsm.Progress{Stage: "count", Done: 1, Total: 4}) // as a reducer does
	// Output: count: 1 of 4
}
