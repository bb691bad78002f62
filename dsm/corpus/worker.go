package corpus

import (
	"slices"
	"strconv"

	"github.com/semspace/semspace/internal/mem"
	"github.com/semspace/semspace/internal/table"
)

// A worker holds what one goroutine needs to turn jobs into batches. Each
// numbers the terms in its own way, so that none waits for another.
type worker struct {
	*lexer
	options *Options
	out     batch

	annotations     *interner // a word as written, a tab and its tag
	annotationTerms []int32

	terms []string // in a scan, of the tokens met so far

	slabs [][]int32 // the memory of the batches' tokens
	free  []int32   // the rest of the last slab

	chunk, record, paragraph, annotation []byte // buffers
	block                                table.Block
}

func newWorker(o *Options) *worker {
	return &worker{lexer: newLexer(o.Tokenizer), options: o, annotations: newInterner(0)}
}

// A batch is the outcome of a job. Tokens before its first boundary belong to
// the last unit of the batch before.
type batch struct {
	worker  int
	tokens  []int32
	units   int
	names   []unitName // only if the units are to be labelled
	arcs    []arc
	skipped []Skip
	spelled [][]string // in a scan: the terms before the first boundary, then each unit
}

// A unitName is the label of a unit in two parts.
type unitName struct {
	name   string
	number int // from 1, or one of the constants below
}

const (
	unnumbered = 0  // the name says it all
	nextNumber = -1 // one more than the unit before, if that has the same name
)

// after returns u with the number that it has after the previous unit.
func (u unitName) after(previous unitName) unitName {
	if u.number == nextNumber {
		if u.number = 1; u.name == previous.name {
			u.number += previous.number
		}
	}
	return u
}

func (u unitName) String() string { return string(u.appendTo(nil)) }

func (u unitName) appendTo(dst []byte) []byte {
	if dst = append(dst, u.name...); u.number == unnumbered {
		return dst
	}
	if u.name != "" {
		dst = append(dst, ':')
	}
	return strconv.AppendInt(dst, int64(u.number), 10)
}

// begin starts a unit.
func (w *worker) begin(name string, number int) {
	w.tokens = append(w.tokens, boundary)
	w.out.units++
	if w.options.hasDocuments() {
		w.out.names = append(w.out.names, unitName{name, number})
	}
}

// maxSlab is in tokens: large enough that a slab can go back to the system at once.
const maxSlab = 1 << 21

// finish returns the batch and starts another.
func (w *worker) finish() batch {
	n := len(w.tokens)
	if n > len(w.free) {
		w.free = mem.Make[int32](max(n, min(n<<min(2*len(w.slabs), 20), maxSlab)))
		w.slabs = append(w.slabs, w.free)
	}
	b := w.out
	b.tokens, w.free = w.free[:n], w.free[n:]
	copy(b.tokens, w.tokens)
	b.names = slices.Clone(b.names)
	w.out, w.tokens = batch{names: w.out.names[:0]}, w.tokens[:0]
	return b
}
