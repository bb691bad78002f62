package corpus

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"runtime"

	"github.com/semspace/semspace/dsm"
	"github.com/semspace/semspace/internal/csr"
	"github.com/semspace/semspace/internal/mem"
)

// harmonicScale is divisible by 1 to 22, so that 1/d is exact that far, and right
// to 2.2e-9 beyond.
const harmonicScale = 232792560

// A window holds the weight and the mark for each distance on each side.
type window struct {
	left, right []step   // from the nearest word outwards
	suffixes    []string // of the marks; feature j has column j*len(suffixes) + mark
	scale       uint64   // the weight that stands for 1
}

type step struct {
	weight uint64
	mark   int
}

func newWindow(o *Options) *window {
	size := cmp.Or(o.Window, defaultWindow)
	weight := func(d int) uint64 {
		switch o.Decay {
		case Linear:
			return uint64(size - d + 1)
		case Harmonic:
			return uint64((harmonicScale + d/2) / d)
		}
		return 1
	}
	w := &window{scale: weight(1)}
	side := func(letter string, sign int) (steps []step) {
		for d := 1; d <= size; d++ {
			switch {
			case o.Mark == Position:
				w.suffixes = append(w.suffixes, fmt.Sprintf("/%+d", sign*d))
			case o.Mark == Direction && d == 1:
				w.suffixes = append(w.suffixes, "/"+letter)
			case len(w.suffixes) == 0:
				w.suffixes = []string{""}
			}
			steps = append(steps, step{weight(d), len(w.suffixes) - 1})
		}
		return steps
	}
	if o.Side != Right {
		w.left = side("L", -1)
	}
	if o.Side != Left {
		w.right = side("R", +1)
	}
	return w
}

// countWindows sums, for each target, the windows around all of its occurrences.
func countWindows(ctx context.Context, t *text, l *layout, o *Options) (*dsm.Matrix, error) {
	w := newWindow(o)
	marks := len(w.suffixes)
	if l.features.Len()+1 >= math.MaxInt32/marks {
		return nil, fmt.Errorf("%d terms in %d positions pass the limit of %d columns", l.features.Len(), marks, math.MaxInt32)
	}
	if o.subsamples() {
		if err := subsample(ctx, t, l, o); err != nil {
			return nil, err
		}
	}
	c, err := newConcordance(ctx, t, l, o)
	if err != nil {
		return nil, err
	}
	cells, err := rowPlan{
		work: c.starts, grain: (1 << 19) / (len(w.left) + len(w.right)),
		cols: l.features.Len() * marks, spare: marks, one: w.scale,
		aside: func() error { return nil },
		sum: func(a *accumulator, row int) {
			const batch = 64
			for places := c.places[c.starts[row]:c.starts[row+1]]; len(places) > 0 && ctx.Err() == nil; {
				n := min(batch, len(places))
				w.fetch(c.stream, places[:n])
				a.addSide(c.stream, places[:n], w.left, -1, -1, marks)
				a.addSide(c.stream, places[:n], w.right, oneIf(!c.between[row]), +1, marks)
				places = places[n:]
			}
		},
		done: func() { mem.Release(c.stream); mem.Release(c.places) },
	}.fill(ctx)
	if err != nil {
		return nil, err
	}
	features := l.features
	if w.suffixes[0] != "" {
		if features, err = w.keepSeenColumns(&cells, features); err != nil {
			return nil, err
		}
	}
	return labelled(cells, l.targets, features)
}

// fetch loads both ends of the windows. They lie all over the text, and this
// loop lets the processor wait for many of them at once.
func (w *window) fetch(stream []int32, places []uint32) {
	var sum int32
	for _, p := range places {
		sum += stream[max(int(p)-len(w.left), 0)] + stream[min(int(p)+len(w.right), len(stream)-1)]
	}
	runtime.KeepAlive(sum)
}

// addSide adds one side of the window at each place. The side starts at the
// given offset from the place and runs in the given direction.
func (a *accumulator) addSide(stream []int32, places []uint32, steps []step, offset, direction, marks int) {
	sums, touched, n := a.sums, a.touched, a.n
	for _, p := range places {
		at := int(p) + offset
		for _, s := range steps {
			feature := stream[at]
			if feature == edge {
				break
			}
			j := int(feature)*marks + s.mark
			touched[n] = int32(j)
			n += oneIf(sums[j] == 0)
			sums[j] += s.weight
			at += direction
		}
	}
	a.n = n
}

// keepSeenColumns drops the empty columns of a marked window, and labels the rest.
func (w *window) keepSeenColumns(cells *csr.Matrix[float64], features *dsm.Vocab) (*dsm.Vocab, error) {
	column := make([]int32, cells.Cols)
	for _, j := range cells.Columns {
		column[j] = 1
	}
	var spelled []byte
	ends := []int{0}
	for j, seen := range column {
		if seen != 0 {
			column[j] = int32(len(ends) - 1)
			spelled = append(append(spelled, features.Label(j/len(w.suffixes))...), w.suffixes[j%len(w.suffixes)]...)
			ends = append(ends, len(spelled))
		}
	}
	for k, j := range cells.Columns {
		cells.Columns[k] = column[j]
	}
	cells.Cols = len(ends) - 1
	return dsm.NewVocab(cutStrings(spelled, ends))
}
