package linalg

import (
	"context"
	"math/bits"

	"github.com/semspace/semspace/internal/kernel"
	"github.com/semspace/semspace/internal/mem"
	"github.com/semspace/semspace/internal/parallel"
)

// An Accumulator adds up the contributions of many chunks of work in parallel,
// in an order that does not depend on the number of workers. It keeps its
// partial sums' memory between calls, and is not safe for concurrent use.
type Accumulator[T Float] struct {
	partial [][]T // all zero between calls
}

const (
	maxShards = 64
	// waveElements is how much room partial sums may take beyond one for each worker.
	waveElements = 1 << 20
)

// Sum sets dst to the total of what add adds to sum for every chunk.
//
// The chunks are dealt out in turn to shards, each with a partial sum of its
// own. Shards bound the parallelism, and each costs a pass over dst, so callers
// ask for as many as their work pays for; fewer than the chunks are rounded down
// to a power of two, which shares out evenly. Shards run in waves, so that few partial sums
// exist at a time.
func (acc *Accumulator[T]) Sum(ctx context.Context, dst []T, chunks, shards int, add func(worker, chunk int, sum []T)) error {
	if shards = max(1, min(shards, chunks, maxShards)); shards < chunks {
		shards = 1 << (bits.Len(uint(shards)) - 1)
	}
	run := func(worker, shard int, sum []T) error {
		for chunk := shard; chunk < chunks; chunk += shards {
			if err := ctx.Err(); err != nil {
				return err
			}
			add(worker, chunk, sum)
		}
		return nil
	}
	if shards == 1 {
		clear(dst)
		return run(0, 0, dst)
	}
	workers := parallel.Workers(ctx)
	wave := min(shards, max(1, waveElements/(workers*len(dst)+1))*workers)
	for first := 0; first < shards; first += wave {
		partial := acc.reserve(min(wave, shards-first), len(dst))
		err := parallel.For(ctx, len(partial), func(worker, i int) error { return run(worker, first+i, partial[i]) })
		if err == nil {
			err = drain(ctx, dst, partial, first == 0)
		}
		if err != nil {
			acc.partial = nil // they are no longer zero
			return err
		}
	}
	return nil
}

func (acc *Accumulator[T]) reserve(n, length int) [][]T {
	for len(acc.partial) < n {
		acc.partial = append(acc.partial, nil)
	}
	for i, p := range acc.partial[:n] {
		if cap(p) < length {
			p = mem.Make[T](max(length, 2*cap(p)))
		}
		acc.partial[i] = p[:length]
	}
	return acc.partial[:n]
}

// drain adds the partial sums to dst in order, and clears them.
func drain[T Float](ctx context.Context, dst []T, partial [][]T, fresh bool) error {
	const span = 2048 // elements of dst that stay in the first-level cache
	kernels := kernel.For[T]()
	return parallel.Range(ctx, len(dst), RoundUp(streamGrain/len(partial), span), func(_, lo, hi int) error {
		for ; lo < hi; lo += span {
			out := dst[lo:min(lo+span, hi)]
			if fresh {
				clear(out)
			}
			for _, p := range partial {
				kernels.Axpy(1, p[lo:][:len(out)], out)
				clear(p[lo:][:len(out)])
			}
		}
		return nil
	})
}
