package dsmtest

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime/pprof"
	"strings"
	"sync/atomic"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
)

// A fuse is a context that ends once it has been consulted a number of times.
type fuse struct {
	context.Context
	cancel context.CancelFunc
	left   atomic.Int64
}

func (f *fuse) Err() error {
	if f.left.Add(-1) < 0 {
		f.cancel()
	}
	return f.Context.Err()
}

// interrupted runs call under a context that ends at the given check, or has
// ended already if that is 0. A call may finish first, but then it must be right.
func interrupted(ctx context.Context, checks int64, want dsm.Vectors, call func(context.Context) (dsm.Vectors, error)) error {
	f := new(fuse)
	f.Context, f.cancel = context.WithCancel(ctx)
	defer f.cancel()
	if f.left.Store(checks); checks == 0 {
		f.cancel()
	}
	got, err := call(f)
	switch {
	case errors.Is(err, context.Canceled):
		return nil
	case err != nil:
		return fmt.Errorf("the error does not wrap context.Canceled: %w", err)
	case checks == 0:
		return errors.New("it succeeds under a context that has ended")
	}
	return about("it succeeds with a partial result", compare(got, want, 0))
}

func (s *subject) checkCancellation(ctx context.Context) error {
	reduce := func(ctx context.Context) (dsm.Vectors, error) {
		m, err := s.reducer.Reduce(ctx, s.Input)
		if err != nil {
			return nil, err
		}
		return m.Vectors(), nil
	}
	project := func(ctx context.Context) (dsm.Vectors, error) { return s.model.Project(ctx, s.Input) }
	for _, checks := range []int64{0, 1, 3, 10, 100} {
		if err := interrupted(ctx, checks, s.model.Vectors(), reduce); err != nil {
			return about("Reduce", err)
		}
		if s.projected == nil {
			continue
		}
		if err := interrupted(ctx, checks, s.projected, project); err != nil {
			return about("Project", err)
		}
	}
	return about("afterwards", s.projectsAlike(ctx, s.model))
}

// checkGoroutines finds goroutines by a profiler label that they inherit, so
// that those of parallel tests are not blamed on the reducer.
func (s *subject) checkGoroutines(ctx context.Context) error {
	label := fmt.Sprintf("dsmtest-%p", s)
	var err error
	pprof.Do(dsm.WithWorkers(ctx, 3), pprof.Labels("reducer", label), func(ctx context.Context) {
		var m dsm.Model
		if m, err = s.reducer.Reduce(ctx, s.Input); err == nil && s.projected != nil {
			_, err = m.Project(ctx, s.Input)
		}
	})
	if err != nil {
		return err
	}
	// A goroutine that has signalled its end takes a moment more to go.
	for wait := time.Millisecond; ; wait *= 2 {
		var stacks strings.Builder
		if err := pprof.Lookup("goroutine").WriteTo(&stacks, 1); err != nil {
			return err
		}
		_, after, found := strings.Cut(stacks.String(), label)
		if !found {
			return nil
		}
		if wait > time.Second/2 {
			stack, _, _ := strings.Cut(after, "\n\n")
			return fmt.Errorf("a goroutine outlives the call: %s", stack)
		}
		time.Sleep(wait)
	}
}

func (s *subject) checkOptions(ctx context.Context) error {
	for _, r := range s.Invalid {
		if _, err := r.Reduce(ctx, s.Input); err == nil {
			return fmt.Errorf("%+v is accepted", r)
		}
	}
	return nil
}

func (s *subject) checkConvergence(ctx context.Context) error {
	if s.Unconverged != nil {
		if _, err := s.Unconverged.Reduce(ctx, s.Input); err == nil {
			return fmt.Errorf("%+v passes for converged", s.Unconverged)
		}
	}
	return nil
}

// refuses checks that fitting and projecting both fail, with an error that mentions cause.
func (s *subject) refuses(ctx context.Context, a mat.Matrix, cause string) error {
	judge := func(err error) error {
		if err == nil {
			return errors.New("it is accepted")
		}
		if !strings.Contains(err.Error(), cause) {
			return fmt.Errorf("the error does not mention %q: %w", cause, err)
		}
		return nil
	}
	_, err := s.reducer.Reduce(ctx, a)
	if err := judge(err); err != nil || s.projected == nil {
		return about("Reduce", err)
	}
	_, err = s.model.Project(ctx, a)
	return about("Project", judge(err))
}

// survives checks that input which a reducer may refuse gives finite vectors if it does not.
func (s *subject) survives(ctx context.Context, a mat.Matrix) error {
	return guarded(func() error {
		if m, err := s.reducer.Reduce(ctx, a); err == nil {
			return wellFormed(m.Vectors(), a)
		}
		return nil
	})
}

func (s *subject) checkBadInput(ctx context.Context) error {
	rows, cols := s.Input.Dims()
	with := func(v float64) *mat.Dense {
		a := mat.DenseCopyOf(s.Input)
		a.Set(rows/2, cols/2, v)
		return a
	}
	empty := func(rows, cols int) *dsm.Matrix { return must(dsm.FromTriplets(rows, cols, nil, nil, nil)) }
	negative := s.survives
	if s.NonNegative {
		negative = func(ctx context.Context, a mat.Matrix) error { return s.refuses(ctx, a, "negative") }
	}
	errs := []error{
		about("a nil matrix", s.refuses(ctx, nil, "nil")),
		about("NaN", s.refuses(ctx, with(math.NaN()), "NaN")),
		about("an infinity", s.refuses(ctx, with(math.Inf(1)), "Inf")),
		about("a negative cell", negative(ctx, with(-3))),
		about("a huge cell", s.survives(ctx, with(1e300))),
		about("nothing but zeros", s.survives(ctx, empty(rows, cols))),
		about("no rows", s.survives(ctx, empty(0, cols))),
		about("no columns", s.survives(ctx, empty(rows, 0))),
		about("one row", s.survives(ctx, rearranged(s.Input, []int{0}, nil))),
	}
	if _, err := s.model.Project(ctx, empty(1, cols+1)); err == nil && !s.OpenColumns {
		errs = append(errs, errors.New("a row without labels is projected although it has a column too many"))
	}
	return errors.Join(errs...)
}

func (s *subject) checkEmptyRows(ctx context.Context) error {
	rows, cols := s.Input.Dims()
	isZero := func(v dsm.Vectors, i int) error {
		_, dims := v.Dims()
		for j := range dims {
			if x := v.At(i, j); !s.Centred && math.Abs(x) > s.Tolerance*largest(s.model.Vectors()) {
				return fmt.Errorf("element %d of an empty row's vector is %v, not 0", j, x)
			}
		}
		return nil
	}
	for i := range rows {
		if columns, _ := s.Input.Row(i); len(columns) == 0 {
			if err := isZero(s.model.Vectors(), i); err != nil {
				return err
			}
			break
		}
	}
	if s.projected == nil {
		return nil
	}
	row := must(must(dsm.FromTriplets(1, cols, nil, nil, nil)).WithLabels(nil, s.Input.ColLabels()))
	got, err := s.model.Project(ctx, row)
	if err != nil {
		return err
	}
	if err := wellFormed(got, row); err != nil {
		return err
	}
	return isZero(got, 0)
}
