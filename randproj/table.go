package randproj

import (
	"context"
	"slices"

	"github.com/semspace/semspace/internal/kernel"
	"github.com/semspace/semspace/internal/mem"
	"github.com/semspace/semspace/internal/parallel"
)

// taskEntries is the number of entries that one task generates.
const taskEntries = 1 << 15

// A labeller returns the label of a column.
type labeller func(j int) string

// A table holds sparse index vectors, numbered in the order of adding.
type table struct {
	spans   []span
	entries []entry
}

type span struct {
	start     int
	n         int32
	magnitude float32
}

func (t *table) add(g *generator, label string) {
	start := len(t.entries)
	t.entries = g.entries(t.entries, g.key(label))
	n := len(t.entries) - start
	t.spans = append(t.spans, span{start, int32(n), magnitude(n)})
}

// load replaces the contents of t by the vectors of columns lo to hi.
func (t *table) load(ctx context.Context, g *generator, label labeller, lo, hi int) error {
	// Each task has room for its vectors and many standard deviations more.
	grain := 1 + taskEntries/g.meanEntries()
	tasks, room := (hi-lo+grain-1)/grain, min(grain, hi-lo)*g.meanEntries()*17/16
	if cap(t.entries) < tasks*room {
		t.entries = mem.Make[entry](tasks * room)
	}
	t.entries, t.spans = t.entries[:tasks*room], slices.Grow(t.spans[:0], hi-lo)[:hi-lo]
	parts := make([]table, tasks)
	err := parallel.Range(ctx, hi-lo, grain, func(_, from, to int) error {
		at := from / grain * room
		part := table{t.spans[from:from:to], t.entries[at : at : at+room]}
		for j := from; j < to; j++ {
			part.add(g, label(lo+j))
		}
		parts[from/grain] = part
		return nil
	})
	for task, part := range parts {
		at := task * room
		if len(part.entries) > room { // it has moved out
			at, t.entries = len(t.entries), append(t.entries, part.entries...)
		}
		for j := range part.spans {
			part.spans[j].start += at
		}
	}
	return err
}

// vector returns the elements of vector j and their size.
func (t *table) vector(j int32) ([]entry, float32) {
	s := t.spans[j]
	return t.entries[s.start:][:s.n], s.magnitude
}

// asRows returns the vectors as a sparse matrix, in the memory of an earlier one.
func (t *table) asRows(dims int, old kernel.Rows[float32]) kernel.Rows[float32] {
	q := kernel.Rows[float32]{
		Cols: dims, Offsets: append(old.Offsets[:0], 0),
		Columns: slices.Grow(old.Columns[:0], len(t.entries)), Values: slices.Grow(old.Values[:0], len(t.entries)),
	}
	for j := range t.spans {
		entries, size := t.vector(int32(j))
		signed := [2]float32{size, -size}
		for _, e := range entries {
			q.Columns, q.Values = append(q.Columns, int32(e>>1)), append(q.Values, signed[e&1])
		}
		q.Offsets = append(q.Offsets, len(q.Columns))
	}
	return q
}

// addEntries adds v to dst at each entry, with the entry's sign.
func addEntries(dst []float32, entries []entry, v float32) {
	signed := [2]float32{v, -v}
	for _, e := range entries {
		dst[e>>1] += signed[e&1]
	}
}
