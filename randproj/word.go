package randproj

import (
	"slices"

	"github.com/semspace/semspace/internal/kernel"
)

// A word holds a vector as the sum of three parts, any of which may be nil. Most
// words are rare and need only the first. Only frequent ones need the last,
// without which a long stream would be lost in the rounding of float32.
type word struct {
	pending []contact // the latest neighbours, until they take half the room of a vector
	recent  []float32 // the sum since the last carry
	carried []float64

	label    string
	count    int64
	first    int32 // the head of its chain of places, during [Indexer.learn]
	borrowed bool  // recent is part of a loaded file, and must not be changed
}

// A contact is a word seen at a step of the window.
type contact struct{ word, step int32 }

// carryEvery is the number of occurrences that are summed in float32.
const carryEvery = 256

// observe adds the window around one occurrence of w.
func (ix *Indexer) observe(w *word, stream []int32, at int) {
	w.pending = slices.Grow(w.pending, min(len(ix.steps), 16))
	for side := 0; side < len(ix.steps); side += ix.options.Window {
		for s := side; s < side+ix.options.Window; s++ {
			id := stream[at+ix.steps[s].offset]
			if id == edge {
				break
			}
			w.pending = append(w.pending, contact{id, int32(s)})
		}
	}
	if w.count++; w.count%carryEvery == 0 {
		ix.settle(w)
		w.carry()
	} else if len(w.pending) >= ix.index.Dims/4 {
		ix.settle(w)
	}
}

// settle moves the pending contacts of w to its recent sum.
func (ix *Indexer) settle(w *word) {
	if w.recent == nil || w.borrowed {
		own := make([]float32, ix.index.Dims)
		copy(own, w.recent)
		w.recent, w.borrowed = own, false
	}
	ix.addContacts(w.recent, w.pending)
	w.pending = w.pending[:0]
}

// carry moves the recent sum of a settled word to its carried one.
func (w *word) carry() {
	if w.carried == nil {
		w.carried = make([]float64, len(w.recent))
	}
	for j, v := range w.recent {
		w.carried[j] += float64(v)
	}
	clear(w.recent)
}

// recentSum sets dst to the vector of w without its carried part.
func (ix *Indexer) recentSum(dst []float32, w *word) {
	clear(dst[copy(dst, w.recent):])
	ix.addContacts(dst, w.pending)
}

// sum sets dst to the vector of w.
func (ix *Indexer) sum(dst []float32, w *word) {
	ix.recentSum(dst, w)
	for j, v := range w.carried {
		dst[j] = float32(v + float64(dst[j]))
	}
}

func (ix *Indexer) addContacts(dst []float32, contacts []contact) {
	kernels := kernel.For[float32]()
	for _, c := range contacts {
		s := &ix.steps[c.step]
		if ix.dense != nil {
			v, cut := ix.dense[c.word], len(dst)-s.rotation
			kernels.Axpy(s.weight, v[:cut], dst[s.rotation:])
			if s.rotation != 0 {
				kernels.Axpy(s.weight, v[cut:], dst)
			}
		} else if entries, size := ix.sparse.vector(c.word); s.rotation == 0 {
			addEntries(dst, entries, s.weight*size)
		} else {
			addRotated(dst, entries, s.weight*size, s.rotation)
		}
	}
}

// addRotated is [addEntries] with each dimension moved up, and round from the end.
func addRotated(dst []float32, entries []entry, v float32, rotation int) {
	signed := [2]float32{v, -v}
	for _, e := range entries {
		j := uint(e>>1) + uint(rotation)
		dst[min(j, j-uint(len(dst)))] += signed[e&1]
	}
}
