package parallel

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
)

func TestEachIndexIsVisitedOnceByAWorkerThatIsFree(t *testing.T) {
	for _, workers := range []int{0, 1, 2, 7} {
		ctx := WithWorkers(t.Context(), workers)
		for _, n := range []int{0, 1, 100} {
			for _, grain := range []int{-1, 1, 7, 100, math.MaxInt} {
				visits, busy := make([]int, n), make([]atomic.Bool, Workers(ctx))
				err := Range(ctx, n, grain, func(worker, lo, hi int) error {
					if busy[worker].Swap(true) {
						return errors.New("two tasks share a worker")
					}
					defer busy[worker].Store(false)
					runtime.Gosched()
					for i := lo; i < hi; i++ {
						visits[i]++
					}
					return nil
				})
				if err != nil || !slices.Equal(visits, slices.Repeat([]int{1}, n)) {
					t.Errorf("%d workers, grain %d: visits %v, error %v", workers, grain, visits, err)
				}
			}
		}
	}
}

func TestLowestFailureWins(t *testing.T) {
	laterFailed := make(chan struct{})
	err := For(WithWorkers(t.Context(), 2), 2, func(_, task int) error {
		if task == 0 {
			<-laterFailed
			runtime.Gosched()
		} else {
			defer close(laterFailed)
		}
		return fmt.Errorf("task %d", task)
	})
	if err == nil || err.Error() != "task 0" {
		t.Errorf("got %v, want the error of task 0", err)
	}
}

func TestNoTaskStartsAfterCancellation(t *testing.T) {
	for _, workers := range []int{1, 4} {
		ctx, cancel := context.WithCancel(WithWorkers(t.Context(), workers))
		var started atomic.Int64
		err := For(ctx, 1000, func(_, _ int) error {
			started.Add(1)
			cancel()
			return nil
		})
		if cancel(); !errors.Is(err, context.Canceled) || started.Load() > int64(workers) {
			t.Errorf("%d workers started %d tasks, error %v", workers, started.Load(), err)
		}
	}
}

func TestPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if p := recover(); p != "boom" {
			t.Errorf("recovered %v", p)
		}
	}()
	_ = For(WithWorkers(t.Context(), 4), 100, func(_, _ int) error { panic("boom") })
}

func BenchmarkFor(b *testing.B) {
	for b.Loop() {
		_ = For(b.Context(), 64, func(_, _ int) error { return nil })
	}
}

func ExampleSpans() {
	_ = Spans(WithWorkers(context.Background(), 1), []int{0, 2, 7}, func(_, lo, hi int) error {
		fmt.Println(lo, hi)
		return nil
	})
	// Output:
	// 0 2
	// 2 7
}
