package similarity

import (
	"context"
	"sync"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/kernel"
	"github.com/semspace/semspace/internal/parallel"
)

// blocks divide the pairs of some queries and all rows into tasks: each is a
// group of queries and a span of rows that starts on a panel.
type blocks struct {
	queries, group    int
	rows, span, spans int
}

// cut divides the rows only where there are too few groups to keep every worker busy.
func (x *Index) cut(ctx context.Context, queries, group int) blocks {
	const leastWork = 1 << 20 // values compared, to pay for waking a goroutine
	groups, parts := (queries+group-1)/group, 1
	if workers := parallel.Workers(ctx); groups < 4*workers {
		work := float64(min(queries, group)) * float64(x.rows) * float64(x.rowCells())
		parts = int(min(float64(workers), 1+work/leastWork))
	}
	span := (x.rows/parts/kernel.PanelRows + 1) * kernel.PanelRows
	return blocks{queries, group, x.rows, span, max(1, (x.rows+span-1)/span)}
}

func (b blocks) tasks() int { return (b.queries + b.group - 1) / b.group * b.spans }

// at returns the queries of a task, from first up to last, and its rows, from lo up to hi.
func (b blocks) at(task int) (first, last, lo, hi int) {
	first, lo = task/b.spans*b.group, task%b.spans*b.span
	return first, min(first+b.group, b.queries), lo, min(lo+b.span, b.rows)
}

// A loader makes p the probe of query i. It may change the goal of p.
type loader func(w *worker, p *probe, i int) error

// A job sends probes along a route. It may run again, and then allocates nothing of its own.
type job struct {
	index *Index
	load  loader
	// finish gets each probe once for every span of rows, in any order but one at a time.
	finish func(p *probe, i int)
	task   func(worker, task int) error // runBlock, bound once

	ctx    context.Context // this and the rest belong to one run
	goal   goal
	route  route
	blocks blocks
	mu     sync.Mutex
	pairs  float64 // of a query and a row, done
}

func (x *Index) newJob(load loader, finish func(p *probe, i int)) *job {
	j := &job{index: x, load: load, finish: finish}
	j.task = j.runBlock
	return j
}

func (j *job) run(ctx context.Context, queries int, g goal, r route) error {
	j.ctx, j.goal, j.route, j.blocks, j.pairs = ctx, g, r, j.index.cut(ctx, queries, r.group), 0
	defer func() { j.ctx, j.goal = nil, goal{} }() // they are the caller's
	return parallel.For(ctx, j.blocks.tasks(), j.task)
}

func (j *job) runBlock(_, task int) error {
	w := j.index.worker()
	defer w.release()
	first, last, lo, hi := j.blocks.at(task)
	probes := w.take(last - first)
	for i := range probes {
		p := &probes[i]
		p.goal = j.goal
		if err := j.load(w, p, first+i); err != nil {
			return err
		}
		p.start(&w.rule)
	}
	if err := j.route.scan(j.ctx, w, probes, lo, hi); err != nil {
		return err
	}
	for i := range probes {
		w.settle(&probes[i])
		probes[i].trim()
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	for i := range probes {
		j.finish(&probes[i], first+i)
	}
	if j.pairs += float64(len(probes)) * float64(hi-lo); j.blocks.queries > j.blocks.group && w.rows > 0 {
		dsm.Report(j.ctx, dsm.Progress{Stage: "search", Done: int64(j.pairs / float64(w.rows)), Total: int64(j.blocks.queries)})
	}
	return nil
}
