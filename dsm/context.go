package dsm

import (
	"context"
	"sync"

	"github.com/semspace/semspace/internal/parallel"
)

// WithWorkers returns a context under which each call uses at most n goroutines
// at a time. The default, and the meaning of n < 1, is [runtime.GOMAXPROCS].
// Results do not depend on n.
func WithWorkers(ctx context.Context, n int) context.Context {
	return parallel.WithWorkers(ctx, n)
}

// Progress tells how far one stage of a job has come.
type Progress struct {
	Stage string // such as "read", "count" or "svd"
	Done  int64  // units of work finished
	Total int64  // units in all, or 0 if that is unknown; an estimate may change
}

type progressKey struct{}

// WithProgress returns a context under which long calls pass their progress to
// report. Calls to report never overlap, but may come from any goroutine, and
// the work waits for them.
func WithProgress(ctx context.Context, report func(Progress)) context.Context {
	var mu sync.Mutex
	return context.WithValue(ctx, progressKey{}, func(p Progress) {
		if report != nil {
			mu.Lock()
			defer mu.Unlock()
			report(p)
		}
	})
}

// Report passes p to the callback of [WithProgress], if ctx has one. It is for
// the authors of reducers.
func Report(ctx context.Context, p Progress) {
	if report, ok := ctx.Value(progressKey{}).(func(Progress)); ok {
		report(p)
	}
}
