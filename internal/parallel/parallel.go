// Package parallel spreads numbered tasks over the workers that a context allows.
//
// Callers cut their work into tasks by its size alone, never by the number of
// workers, and combine partial results in task order. That is what makes every
// result the same, bit for bit, at any worker count.
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

type limitKey struct{}

// WithWorkers returns a context that allows n workers; n < 1 allows one for each core.
func WithWorkers(ctx context.Context, n int) context.Context {
	return context.WithValue(ctx, limitKey{}, n)
}

// Workers returns the number of workers that ctx allows.
func Workers(ctx context.Context) int {
	if n, _ := ctx.Value(limitKey{}).(int); n > 0 {
		return n
	}
	return runtime.GOMAXPROCS(0)
}

// For runs body for each task in [0, n) and returns when all have ended. The
// worker number is below Workers(ctx) and picks per-worker scratch space.
//
// No task starts once ctx is done or a task has failed. The error is that of
// the lowest failed task, so it does not depend on scheduling. A panic in a
// task is raised again on the caller's goroutine, where it can be recovered.
func For(ctx context.Context, n int, body func(worker, task int) error) error {
	workers := min(Workers(ctx), n)
	if workers <= 1 {
		for task := range n {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := body(0, task); err != nil {
				return err
			}
		}
		return nil
	}
	q := &queue{tasks: n, failed: n, body: body}
	var wg sync.WaitGroup
	for worker := 1; worker < workers; worker++ {
		wg.Go(func() { q.drain(ctx, worker) })
	}
	q.drain(ctx, 0)
	wg.Wait()
	if q.repanic != nil {
		q.repanic()
	}
	return q.err
}

// Range is For over consecutive spans [lo, hi) of [0, n), each grain long but the last.
func Range(ctx context.Context, n, grain int, body func(worker, lo, hi int) error) error {
	grain = max(1, min(grain, n))
	return For(ctx, (n+grain-1)/grain, func(worker, task int) error {
		return body(worker, task*grain, min(n, (task+1)*grain))
	})
}

// Spans is For over the spans [bounds[i], bounds[i+1]).
func Spans(ctx context.Context, bounds []int, body func(worker, lo, hi int) error) error {
	return For(ctx, len(bounds)-1, func(worker, task int) error {
		return body(worker, bounds[task], bounds[task+1])
	})
}

// queue hands out tasks in order and keeps the first failure.
type queue struct {
	tasks int
	body  func(worker, task int) error
	next  atomic.Int64

	mu      sync.Mutex
	failed  int
	err     error
	repanic func()
}

func (q *queue) drain(ctx context.Context, worker int) {
	defer func() {
		if p := recover(); p != nil {
			q.stop(func() { q.repanic = func() { panic(p) } })
		}
	}()
	for {
		task := int(q.next.Add(1)) - 1
		if task >= q.tasks {
			return
		}
		err := ctx.Err()
		if err == nil {
			err = q.body(worker, task)
		}
		if err != nil {
			q.stop(func() {
				if task < q.failed {
					q.failed, q.err = task, err
				}
			})
			return
		}
	}
}

// stop withdraws the tasks that have not started and runs record under the lock.
func (q *queue) stop(record func()) {
	q.next.Store(int64(q.tasks))
	q.mu.Lock()
	defer q.mu.Unlock()
	record()
}
