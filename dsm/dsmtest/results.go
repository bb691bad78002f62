package dsmtest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm"
)

// projects checks that m turns rows into want.
func projects(ctx context.Context, m dsm.Model, rows mat.Matrix, want dsm.Vectors, tolerance float64) error {
	got, err := m.Project(ctx, rows)
	if err != nil {
		return err
	}
	return compare(got, want, tolerance)
}

// matches checks that m gives the very bits of the subject's model.
func (s *subject) matches(ctx context.Context, m dsm.Model) error {
	if err := compare(m.Vectors(), s.model.Vectors(), 0); err != nil {
		return about("vectors", err)
	}
	return s.projectsAlike(ctx, m)
}

func (s *subject) projectsAlike(ctx context.Context, m dsm.Model) error {
	if s.projected == nil {
		return nil
	}
	return about("projection", projects(ctx, m, s.Input, s.projected, 0))
}

func (s *subject) checkInput(context.Context) error {
	if !slices.Equal(s.Input.Marginals().Rows, s.original.Marginals().Rows) {
		return errors.New("the row marginals have changed")
	}
	return compare(s.Input, s.original, 0)
}

// checkConcurrency uses a fresh model, in which nothing lazy has been computed yet.
func (s *subject) checkConcurrency(ctx context.Context) error {
	m, err := s.reducer.Reduce(ctx, s.Input)
	if err != nil {
		return err
	}
	errs := make([]error, 4)
	var wg sync.WaitGroup
	for i := range errs {
		wg.Go(func() { errs[i] = guarded(func() error { return s.matches(ctx, m) }) })
	}
	wg.Wait()
	return errors.Join(errs...)
}

func (s *subject) checkProjection(ctx context.Context) error {
	if s.projected == nil {
		return nil
	}
	if err := compare(s.projected, s.model.Vectors(), s.Tolerance); err != nil {
		return about("the training rows", err)
	}
	rows, _ := s.Input.Dims()
	bound := s.Tolerance * largest(s.projected)
	for _, i := range []int{0, rows / 3, rows - 1} {
		row := rearranged(s.Input, []int{i}, nil)
		alone, err := s.model.Project(ctx, row)
		if err == nil {
			err = wellFormed(alone, row)
		}
		if err == nil {
			err = compareRow(alone, 0, s.projected, i, bound)
		}
		if err != nil {
			return about(fmt.Sprintf("row %d alone", i), err)
		}
	}
	dense, err := dsm.AsSpace(ctx, s.Input)
	if err != nil {
		return err
	}
	// The dense form is rounded and has no marginals, so it is compared with its own sparse form.
	want, err := s.model.Project(ctx, must(dsm.AsMatrix(ctx, dense)))
	if err != nil {
		return err
	}
	return about("dense rows", projects(ctx, s.model, dense, want, s.Tolerance))
}

func (s *subject) checkColumns(ctx context.Context) error {
	if s.projected == nil {
		return nil
	}
	_, cols := s.Input.Dims()
	reversed := count(cols)
	slices.Reverse(reversed)
	if err := projects(ctx, s.model, rearranged(s.Input, nil, reversed), s.projected, s.Tolerance); err != nil {
		return about("columns in reverse order", err)
	}
	// Half of the known columns are absent, and an unseen one comes first.
	rows := withUnseenColumn(rearranged(s.Input, nil, reversed[:(cols+1)/2]))
	got, err := s.model.Project(ctx, rows)
	if err != nil || s.OpenColumns {
		return about("an unseen column", errors.Join(err, wellFormed(got, rows)))
	}
	matched, err := dsm.MatchColumns(ctx, rows, cols, s.Input.ColLabels())
	if err != nil {
		return err
	}
	return about("an unseen column", projects(ctx, s.model, matched, got, s.Tolerance))
}

func (s *subject) checkDeterminism(ctx context.Context) error {
	for _, workers := range []int{1, 2, 7} {
		ctx := dsm.WithWorkers(ctx, workers)
		m, err := s.reducer.Reduce(ctx, s.Input)
		if err == nil {
			err = s.matches(ctx, m)
		}
		if err != nil {
			return about(fmt.Sprintf("%d workers", workers), err)
		}
	}
	return nil
}

func (s *subject) checkSaving(ctx context.Context) error {
	loaded, err := s.reload(ctx, s.model)
	if s.Unsaveable {
		if err == nil {
			return errors.New("the model was saved, though the options say that it cannot be")
		}
		return nil
	}
	if err != nil {
		return err
	}
	if got, want := fmt.Sprintf("%T", loaded), fmt.Sprintf("%T", s.model); got != want {
		return fmt.Errorf("a %s is loaded as a %s", want, got)
	}
	if err := s.matches(ctx, loaded); err != nil {
		return about("after loading", err)
	}
	if again, err := s.reload(ctx, loaded); err != nil {
		return about("saving the loaded model", err)
	} else if err := s.matches(ctx, again); err != nil {
		return about("after loading twice", err)
	}
	return about("the trimmed model", s.checkTrimmed(ctx))
}

func (s *subject) checkTrimmed(ctx context.Context) error {
	trimmer, ok := s.model.(dsm.Trimmer)
	if !ok {
		return nil
	}
	trimmed := trimmer.Trim()
	if s.model.Vectors() == nil {
		return errors.New("trimming changed the original")
	}
	loaded, err := s.reload(ctx, trimmed)
	if err != nil {
		return err
	}
	if trimmed.Vectors() != nil || loaded.Vectors() != nil {
		return errors.New("its Vectors method does not return nil")
	}
	return errors.Join(s.projectsAlike(ctx, trimmed), about("after loading", s.projectsAlike(ctx, loaded)))
}

func (s *subject) reload(ctx context.Context, m dsm.Model) (dsm.Model, error) {
	var file bytes.Buffer
	if err := dsm.WriteModel(ctx, &file, m); err != nil {
		return nil, err
	}
	return dsm.ReadModel(ctx, bytes.NewReader(file.Bytes()), int64(file.Len()), s.Decoders)
}
