package corpus

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"unsafe"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/csr"
	"github.com/semspace/semspace/internal/mem"
	"github.com/semspace/semspace/internal/parallel"
)

// tokenGrain is the number of tokens in a task that looks at each once.
const tokenGrain = 1 << 17

// A text is a whole corpus as numbers. The numbers of its terms depend on how
// the work was shared, so nothing in a result may follow their order.
type text struct {
	terms   *interner // also holds keys that are no token
	tokens  []int32   // each unit starts with a boundary, and one more ends the last
	units   int
	names   [][]unitName
	arcs    [][]arc
	skipped []Skip

	frequency []int64 // of each token, once tallied
	starts    []int   // the positions of the boundaries, once found
}

// joinBatches gives all workers' terms one numbering and strings their tokens together.
func joinBatches(ctx context.Context, workers []*worker, batches []batch) (*text, error) {
	t := new(text)
	numbers := make([][]int32, len(workers))
	for i, w := range workers {
		if w == nil {
			continue
		}
		t.terms, numbers[i] = cmp.Or(t.terms, w.keys), make([]int32, w.keys.len())
		if w.keys != t.terms {
			w.keys.freeze()
		}
		for id := range int32(len(numbers[i])) {
			if numbers[i][id] = id; w.keys != t.terms && int(id) < len(w.isTerm) && w.isTerm[id] {
				numbers[i][id] = t.terms.intern(w.keys.key(id))
			}
		}
	}
	offsets := make([]int, len(batches)+1)
	for k, b := range batches {
		offsets[k+1] = offsets[k] + len(b.tokens)
		t.units, t.names, t.arcs = t.units+b.units, append(t.names, b.names), append(t.arcs, b.arcs)
	}
	t.tokens = mem.Make[int32](offsets[len(batches)] + 1)
	err := parallel.For(ctx, len(batches), func(_, k int) error {
		b := batches[k]
		number, out := numbers[b.worker], t.tokens[offsets[k]:offsets[k+1]]
		for i, token := range b.tokens {
			out[i] = number[token]
		}
		for i, a := range b.arcs {
			b.arcs[i] = arc{number[a.head], number[a.relation], number[a.dependent]}
		}
		return nil
	})
	for _, w := range workers {
		if w != nil {
			for _, slab := range w.slabs {
				mem.Release(slab)
			}
		}
	}
	return t, err
}

// tally finds the frequencies, and returns the number of words.
func (t *text) tally(ctx context.Context) (words int64, err error) {
	counts := make([][]uint32, parallel.Workers(ctx))
	err = parallel.Range(ctx, len(t.tokens), tokenGrain, func(worker, lo, hi int) error {
		count := scratch(counts, worker, t.terms.len())
		for _, token := range t.tokens[lo:hi] {
			count[token]++
		}
		return nil
	})
	t.frequency = sumCounts(counts, t.terms.len())
	for _, f := range t.frequency[firstTerm:] {
		words += f
	}
	return words, err
}

// documentFrequency returns the number of units that hold each token.
func (t *text) documentFrequency(ctx context.Context) ([]int64, error) {
	starts := t.unitStarts()
	counts, lastSeen := make([][]uint32, parallel.Workers(ctx)), make([][]uint32, parallel.Workers(ctx))
	err := parallel.Spans(ctx, csr.Split(starts, tokenGrain), func(worker, lo, hi int) error {
		count, last := scratch(counts, worker, t.terms.len()), scratch(lastSeen, worker, t.terms.len())
		unit := uint32(lo)
		for _, token := range t.tokens[starts[lo]:starts[hi]] {
			unit += uint32(oneIf(token == boundary))
			count[token] += uint32(oneIf(last[token] != unit))
			last[token] = unit
		}
		return nil
	})
	return sumCounts(counts, t.terms.len()), err
}

// unitStarts returns the bounds of the units among the tokens.
func (t *text) unitStarts() []int {
	if t.starts == nil {
		starts, n := make([]int, t.units+1), 0
		for i, token := range t.tokens {
			starts[n] = i
			n += oneIf(token == boundary)
		}
		t.starts = starts
	}
	return t.starts
}

// unitLabels returns the labels of the units.
func (t *text) unitLabels() (*dsm.Vocab, error) {
	size := 0
	for _, names := range t.names {
		for _, u := range names {
			size += len(u.name) + len(":1234567")
		}
	}
	spelled := mem.Make[byte](size)[:0]
	var previous unitName
	ends := make([]int, 1, t.units+1)
	for _, names := range t.names {
		for _, u := range names {
			previous = u.after(previous)
			spelled = previous.appendTo(spelled)
			ends = append(ends, len(spelled))
		}
	}
	labels, err := dsm.NewVocab(cutStrings(spelled, ends))
	if err != nil {
		return nil, fmt.Errorf("each document needs an ID of its own: %w", err)
	}
	return labels, nil
}

// byFrequency returns the terms that occur and that keep accepts, by falling
// frequency and then by their bytes.
func (t *text) byFrequency(keep func(id int32) bool) []int32 {
	// A key that holds the frequency and the first bytes settles most comparisons.
	type entry struct {
		key uint64
		id  int32
	}
	entries := make([]entry, 0, t.terms.len())
	for id := firstTerm; int(id) < t.terms.len(); id++ {
		if t.frequency[id] > 0 && keep(id) {
			var head [4]byte
			copy(head[:], t.terms.key(id))
			key := ^uint64(t.frequency[id])<<32 | uint64(head[0])<<24 | uint64(head[1])<<16 | uint64(head[2])<<8 | uint64(head[3])
			entries = append(entries, entry{key, id})
		}
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if a.key != b.key {
			return cmp.Compare(a.key, b.key)
		}
		return bytes.Compare(t.terms.key(a.id), t.terms.key(b.id))
	})
	ids := make([]int32, len(entries))
	for i, e := range entries {
		ids[i] = e.id
	}
	return ids
}

// vocab returns the given terms as labels.
func (t *text) vocab(ids []int32) (*dsm.Vocab, error) {
	var spelled []byte
	ends := make([]int, 1, len(ids)+1)
	for _, id := range ids {
		spelled = append(spelled, t.terms.key(id)...)
		ends = append(ends, len(spelled))
	}
	return dsm.NewVocab(cutStrings(spelled, ends))
}

// cutStrings returns the strings between the ends, which take over the memory of spelled.
func cutStrings(spelled []byte, ends []int) []string {
	all, labels := unsafe.String(unsafe.SliceData(spelled), len(spelled)), make([]string, len(ends)-1)
	for i := range labels {
		labels[i] = all[ends[i]:ends[i+1]]
	}
	return labels
}

// scratch returns a worker's array of n counts, which it makes on first use.
func scratch(arrays [][]uint32, worker, n int) []uint32 {
	if arrays[worker] == nil {
		arrays[worker] = make([]uint32, n)
	}
	return arrays[worker]
}

func sumCounts(arrays [][]uint32, n int) []int64 {
	sums := make([]int64, n)
	for _, counts := range arrays {
		for i, c := range counts {
			sums[i] += int64(c)
		}
	}
	return sums
}

// oneIf compiles to no branch, for conditions that follow the text.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
