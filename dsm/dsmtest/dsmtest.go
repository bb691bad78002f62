// Package dsmtest checks that a [dsm.Reducer] keeps the contract that the rest
// of semspace relies on.
package dsmtest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"testing"

	"github.com/semspace/semspace/dsm"
)

// Options say what to expect of a reducer. The zero value suits a linear one,
// once Decoders is set.
type Options struct {
	// Input is the matrix to train on, with row and column labels. The default
	// is 500 × 400 counts with eight topics, an empty row and an empty column.
	Input *dsm.Matrix
	// Tolerance bounds the difference between vectors that are computed in two
	// ways, as a share of their largest element. The default is 1e-5.
	Tolerance float64
	// Decoders load the saved model.
	Decoders dsm.Decoders

	// Invalid holds reducers with bad options, each of which must fail.
	Invalid []dsm.Reducer
	// Unconverged is the reducer with too few iterations for Input, if it
	// iterates. It must fail.
	Unconverged dsm.Reducer

	NonNegative bool // negative input must be refused
	Centred     bool // an empty row need not give the zero vector
	OpenColumns bool // unseen columns add to a vector, as in random indexing
	Unsaveable  bool // saving must fail, as for a model that holds a user's function
}

// TestReducer reports each point of the contract that r breaks:
//
//  1. The input is not changed, and a model is safe for concurrent use (run the
//     test with -race).
//  2. Projecting the training rows gives the model's vectors, together or one
//     by one, unless it fails with [errors.ErrUnsupported].
//  3. Projection matches columns as [dsm.MatchColumns] does.
//  4. Results are the same bits at any worker count.
//  5. Calls stop when their context ends, and leave no goroutine behind.
//  6. Bad options and bad input are errors, never panics or NaN. An empty row
//     gives a finite vector.
//  7. An iteration that misses its tolerance fails.
//  8. A saved and loaded model gives the same vectors and projections.
func TestReducer(t testing.TB, r dsm.Reducer, o Options) {
	t.Helper()
	s := &subject{Options: o, reducer: r}
	s.Tolerance = cmp.Or(o.Tolerance, 1e-5)
	if s.Input == nil {
		s.Input = topicCounts()
	}
	ctx := t.Context()
	if err := guarded(func() error { return s.fit(ctx) }); err != nil {
		t.Errorf("%T: fitting: %v", r, err)
		return
	}
	for _, point := range []struct {
		name  string
		check func(context.Context) error
	}{
		{"concurrent use", s.checkConcurrency},
		{"projection", s.checkProjection},
		{"column matching", s.checkColumns},
		{"determinism", s.checkDeterminism},
		{"cancellation", s.checkCancellation},
		{"goroutines", s.checkGoroutines},
		{"bad options", s.checkOptions},
		{"bad input", s.checkBadInput},
		{"empty rows", s.checkEmptyRows},
		{"convergence", s.checkConvergence},
		{"saving", s.checkSaving},
		{"unchanged input", s.checkInput},
	} {
		if err := guarded(func() error { return point.check(ctx) }); err != nil {
			t.Errorf("%T: %s: %v", r, point.name, err)
		}
	}
}

// A subject is a reducer under test, with what it gave for the input.
type subject struct {
	Options
	reducer   dsm.Reducer
	original  *dsm.Matrix // a copy of the input that the reducer never sees
	model     dsm.Model
	projected dsm.Vectors // nil if the model cannot project
}

func (s *subject) fit(ctx context.Context) (err error) {
	if s.Input.RowLabels() == nil || s.Input.ColLabels() == nil || s.Input.NNZ() == 0 {
		return errors.New("the Input option needs row labels, column labels and some cells")
	}
	s.original = rearranged(s.Input, nil, nil)
	if s.model, err = s.reducer.Reduce(ctx, s.Input); err != nil {
		return err
	}
	if err := wellFormed(s.model.Vectors(), s.Input); err != nil {
		return err
	}
	projected, err := s.model.Project(ctx, s.Input)
	if errors.Is(err, errors.ErrUnsupported) {
		return nil
	} else if err != nil {
		return fmt.Errorf("projecting the training rows: %w", err)
	}
	s.projected = projected
	return wellFormed(projected, s.Input)
}

// guarded turns a panic into an error.
func guarded(f func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
	}()
	return f()
}

// about says which case an error belongs to.
func about(what string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", what, err)
}
