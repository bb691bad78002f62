package corpus

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"sync/atomic"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/parallel"
	"github.com/semspace/semspace/internal/textio"
)

// maxTokens is the most tokens and units that fit in memory: a position has 32 bits.
const maxTokens = min(math.MaxUint32, math.MaxInt) - 1

// A reading is one pass over some sources. It shares a large input among the
// workers in chunks, and gives them small inputs whole.
type reading struct {
	options   *Options
	chunkSize int
	workers   []*worker    // nil until they are needed
	done      atomic.Int64 // bytes as stored

	inputs  []input // not yet opened
	many    bool    // there are enough inputs to keep all workers busy
	current *input
	feed    *feed // of the current input
}

// read turns sources into tokens, and holds them all in memory.
func read(ctx context.Context, o *Options, sources []Source, chunkSize int) (*text, error) {
	list, err := listInputs(ctx, sources)
	if err != nil {
		return nil, err
	}
	r := &reading{options: o, chunkSize: chunkSize}
	var batches []batch
	var tokens int64
	total := list.size()
	err = r.run(ctx, list.inputs, (*worker).finish, func(b batch) error {
		batches, list.skipped = append(batches, b), append(list.skipped, b.skipped...)
		if tokens += int64(len(b.tokens)); tokens > maxTokens {
			return fmt.Errorf("the text passes the limit of %d tokens and units", maxTokens)
		}
		dsm.Report(ctx, dsm.Progress{Stage: "read", Done: r.done.Load(), Total: total})
		return nil
	})
	if err != nil {
		return nil, err
	}
	t, err := joinBatches(ctx, r.workers, batches)
	if err != nil {
		return nil, err
	}
	t.skipped = list.skipped
	return t, nil
}

// run passes the batches that finish makes of the inputs to collect, in order.
func (r *reading) run(ctx context.Context, inputs []input, finish func(*worker) batch, collect func(batch) error) error {
	if len(inputs) == 1 && inputs[0].documents != nil { // a query is not worth a goroutine
		ctx = parallel.WithWorkers(ctx, 1)
	}
	r.inputs, r.workers = inputs, make([]*worker, parallel.Workers(ctx))
	r.many = len(inputs) >= 8*len(r.workers)
	defer r.closeCurrent()
	return textio.Stream(ctx, func(i int) (job, error) {
		if r.workers[i] == nil {
			r.workers[i] = newWorker(r.options)
		}
		return r.next(ctx, r.workers[i])
	}, func(i int, j job) (batch, error) {
		w := r.workers[i]
		w.out.worker = i
		err := j(w)
		return finish(w), err
	}, collect)
}

// next returns the next job, or io.EOF.
func (r *reading) next(ctx context.Context, w *worker) (job, error) {
	for {
		var err error
		if r.feed == nil {
			if len(r.inputs) == 0 {
				return nil, io.EOF
			}
			if group := r.takeSmall(); len(group) > 0 {
				return func(w *worker) error { return r.readWhole(ctx, w, group) }, nil
			}
			r.current, r.inputs = &r.inputs[0], r.inputs[1:]
			r.feed, err = r.open(r.current)
		}
		in := r.current
		if err == nil {
			var j job
			if j, err = r.feed.next(w); err == nil {
				return func(w *worker) error { return in.wrap(j(w)) }, nil
			}
		}
		r.closeCurrent()
		if !isEnd(err) {
			return func(w *worker) error { return w.skipOrFail(in, err) }, nil
		}
	}
}

// isEnd tells the end of an input from an error that wraps io.EOF, as that of a
// truncated archive may.
func isEnd(err error) bool { return err == io.EOF } //nolint:errorlint // see above

func (r *reading) closeCurrent() {
	if r.feed != nil {
		r.feed.close()
		r.feed = nil
	}
}

// takeSmall takes the next inputs that are best read by a single worker, up to
// about a chunk of them. Compressed files gain most, as they unpack side by side.
func (r *reading) takeSmall() []input {
	limit := int64(r.chunkSize)
	if r.many {
		limit *= 64
	}
	const openingCost = 2 << 10 // as if in bytes
	n := 0
	for size := int64(0); n < len(r.inputs) && size < int64(r.chunkSize); n++ {
		in := &r.inputs[n]
		if in.documents == nil && (in.size < 0 || in.size > limit) {
			break
		}
		size += in.size + openingCost
	}
	group := r.inputs[:n]
	r.inputs = r.inputs[n:]
	return group
}

func (r *reading) readWhole(ctx context.Context, w *worker, inputs []input) error {
	for i := range inputs {
		in := &inputs[i]
		if in.documents == nil {
			if err := r.readFile(ctx, w, in); !isEnd(err) {
				if err := w.skipOrFail(in, err); err != nil {
					return err
				}
			}
			continue
		}
		if err := checkFormat(Plain, &Source{}, r.options); err != nil {
			return fmt.Errorf("texts in memory are plain: %w", err)
		}
		for _, d := range in.documents {
			w.readRecord(d, r.options.recordUnit(), false)
		}
		r.done.Add(in.size)
	}
	return nil
}

// readFile runs every job of a file, and returns io.EOF if all went well.
func (r *reading) readFile(ctx context.Context, w *worker, in *input) error {
	f, err := r.open(in)
	if err != nil {
		return err
	}
	defer f.close()
	for ctx.Err() == nil {
		j, err := f.next(w)
		if err == nil {
			err = j(w)
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// skipOrFail deals with an error from opening or reading an input.
func (w *worker) skipOrFail(in *input, err error) error {
	if reason, unfit := errors.AsType[unfitError](err); unfit && in.inFolder {
		w.out.skipped = append(w.out.skipped, in.skip(string(reason)))
		return nil
	}
	return in.wrap(err)
}
