package textio

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/semspace/semspace/internal/parallel"
)

// Parse runs parse on the chunks of c in parallel, and passes the results to
// collect in the order of the stream. A chunk's memory is reused once parse has
// returned. Workers and errors are as in [Stream].
func Parse[T any](ctx context.Context, c *Chunker, parse func(worker int, c Chunk) (T, error), collect func(T) error) error {
	buffers := make([][]byte, parallel.Workers(ctx))
	return Stream(ctx, func(worker int) (Chunk, error) {
		chunk, err := c.Next(buffers[worker])
		buffers[worker] = chunk.Data
		return chunk, err
	}, parse, collect)
}

// Stream takes items from next until it returns io.EOF, runs work on them in
// parallel, and passes the results to collect in the order of the items. Calls
// to next never overlap, nor do calls to collect. An item is worked on by the
// worker that took it, whose number is below parallel.Workers(ctx).
//
// The error is the first in the order of the items, so it does not depend on
// scheduling.
func Stream[In, Out any](ctx context.Context, next func(worker int) (In, error), work func(worker int, item In) (Out, error), collect func(Out) error) error {
	running, stop := context.WithCancel(ctx)
	defer stop()
	var taking sync.Mutex
	taken := 0
	take := func(worker int) (item In, turn int, err error) {
		taking.Lock()
		defer taking.Unlock()
		if running.Err() != nil {
			return item, 0, io.EOF
		}
		if item, err = next(worker); err != nil {
			stop()
		}
		taken++
		return item, taken - 1, err
	}
	results := sequencer[Out]{collect: collect, waiting: map[int]outcome[Out]{}}
	// A worker here is a task of For: two tasks may run on one goroutine, but never at once.
	err := parallel.For(ctx, parallel.Workers(ctx), func(_, worker int) error {
		defer stop() // on a panic too
		for {
			item, turn, err := take(worker)
			if errors.Is(err, io.EOF) {
				return nil
			}
			result := outcome[Out]{err: err}
			if err == nil {
				result.value, result.err = work(worker, item)
			}
			if !results.deliver(turn, result) {
				return nil
			}
		}
	})
	if err == nil {
		err = ctx.Err()
	}
	if err != nil {
		return err
	}
	return results.err
}

type outcome[T any] struct {
	value T
	err   error
}

// A sequencer holds results back until those before them have been collected.
type sequencer[T any] struct {
	collect func(T) error

	mu      sync.Mutex
	waiting map[int]outcome[T]
	due     int
	err     error
}

// deliver reports whether there is any point in further work.
func (s *sequencer[T]) deliver(turn int, result outcome[T]) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waiting[turn] = result
	for s.err == nil {
		due, ok := s.waiting[s.due]
		if !ok {
			break
		}
		delete(s.waiting, s.due)
		if s.due, s.err = s.due+1, due.err; s.err == nil {
			s.err = s.collect(due.value)
		}
	}
	return s.err == nil && result.err == nil
}
