package semspace

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/mem"
	"github.com/semspace/semspace/similarity"
)

// segmentRows is the most documents in a segment, which bounds the work of one merge.
const segmentRows = 1 << 13

// A segment is a run of documents, ready to search. Its rows never change: a
// document that is removed or replaced is only marked.
type segment struct {
	encoded
	dense     *similarity.Index    // of the latent parts, by inner product
	postings  map[string][]posting // of the exact parts
	removedIn []atomic.Uint64      // for each row, the first version without it, or 0
	live      int                  // rows that are not removed; for writers alone
}

type posting struct {
	row    int32
	weight float32
}

func newSegment(ctx context.Context, e encoded) (*segment, error) {
	n := len(e.ids)
	s := &segment{encoded: e, postings: map[string][]posting{}, removedIn: make([]atomic.Uint64, n), live: n}
	for row, words := range e.exact {
		for _, w := range words {
			s.postings[w.word] = append(s.postings[w.word], posting{int32(row), float32(w.weight)})
		}
	}
	space, err := dsm.NewSpace(n, e.dims, e.latent)
	if err != nil {
		return nil, err
	}
	if s.dense, err = similarity.New(ctx, space, similarity.Dot); err != nil {
		return nil, err
	}
	if n >= segmentRows/8 { // no search should stall for this; small segments may be merged before they need it
		err = s.dense.Prepare(ctx)
	}
	return s, err
}

// planMerges groups neighbouring segments so that each is over twice the size of
// the next, unless the two would be too large. As with the digits of a counter, a
// document then takes part in few merges. Empty segments are left out.
func planMerges(segments []*segment) (groups [][]*segment) {
	var sizes []int
	for i, s := range segments {
		if s.live == 0 {
			continue
		}
		group, size := segments[i:i+1], s.live
		for last := len(groups) - 1; last >= 0 && sizes[last] < 2*size && sizes[last]+size <= segmentRows; last-- {
			group, size = slices.Concat(groups[last], group), sizes[last]+size
			groups, sizes = groups[:last], sizes[:last]
		}
		groups, sizes = append(groups, group), append(sizes, size)
	}
	return groups
}

// A view is the documents of one version of an index, in the order of their arrival.
type view struct {
	segments []*segment
	version  uint64
}

func (v view) has(s *segment, row int) bool {
	removed := s.removedIn[row].Load()
	return removed == 0 || removed > v.version
}

// hasAny reports whether one of the words is in the exact part of a document.
func (v view) hasAny(words []weightedWord) bool {
	for _, s := range v.segments {
		for _, w := range words {
			if slices.ContainsFunc(s.postings[w.word], func(p posting) bool { return v.has(s, int(p.row)) }) {
				return true
			}
		}
	}
	return false
}

// gather copies the documents into one run.
func (v view) gather(dims int) encoded {
	var places []place
	for _, s := range v.segments {
		for row := range s.ids {
			if v.has(s, row) {
				places = append(places, place{s, row})
			}
		}
	}
	n := len(places)
	all := encoded{make([]string, n), dims, mem.Make[float32](n * dims), make([][]weightedWord, n)}
	for i, p := range places {
		all.ids[i], all.exact[i] = p.segment.ids[p.row], p.segment.exact[p.row]
		copy(all.latentRow(i), p.segment.latentRow(p.row))
	}
	return all
}
