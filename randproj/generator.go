package randproj

import (
	"math"
	"sync"
)

// This file defines the index vectors, on which saved models depend: its results
// must never change. It relies only on integers and on single, correctly rounded
// operations, so they do not depend on the platform either.

// A generator makes the index vectors of a projection.
type generator struct {
	Projection // with its defaults filled in

	runs     []uint32  // Ternary: the bounds of the runs
	survival []float64 // VerySparse: the probability of at least i zeros in a row
	levels   *levels   // the dense kinds: the values of an element, before scaling
}

func newGenerator(p Projection) (*generator, error) {
	p, err := p.withDefaults()
	if err != nil {
		return nil, err
	}
	g := &generator{Projection: p}
	switch p.Kind {
	case Ternary:
		g.runs = make([]uint32, p.Nonzeros+1)
		for i := range g.runs {
			g.runs[i] = uint32(int64(i) * int64(p.Dims) / int64(p.Nonzeros))
		}
	case VerySparse:
		g.survival = make([]float64, p.Dims+1)
		g.survival[0] = 1
		for i := 0; i < p.Dims && g.survival[i] > 0x1p-60; i++ { // no draw is smaller
			g.survival[i+1] = g.survival[i] * (1 - p.Density)
		}
	case Achlioptas:
		g.levels = achlioptasLevels()
	case Gaussian:
		g.levels = normalLevels()
	}
	return g, nil
}

// sparse reports whether vectors come from [generator.entries], not [generator.fill].
func (g *generator) sparse() bool { return g.levels == nil }

// A key stands for a label and a seed, and starts a SplitMix64 sequence.
type key uint64

// key hashes a label by FNV-1a, from a state that depends on the seed.
func (g *generator) key(label string) key {
	h := key(g.Seed).draw(0)
	for i := range len(label) {
		h = (h ^ uint64(label[i])) * 0x100000001b3
	}
	return key(key(h).draw(0))
}

// draw returns number i of the sequence.
func (k key) draw(i int) uint64 {
	x := uint64(k) + uint64(i+1)*0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// An entry is a nonzero element of a sparse index vector: twice its dimension,
// plus 1 if it is negative.
type entry = uint32

// magnitude returns the size of the elements of a sparse vector that has n.
func magnitude(n int) float32 { return float32(1 / math.Sqrt(float64(n))) }

// entries appends the elements of a sparse index vector to dst.
func (g *generator) entries(dst []entry, k key) []entry {
	if g.Kind == Ternary {
		for i, end := range g.runs[1:] {
			x, start := k.draw(i), g.runs[i]
			dst = append(dst, (start+uint32(x>>32*uint64(end-start)>>32))<<1|uint32(x&1))
		}
		return dst
	}
	// The gaps between elements are geometric. The first is drawn on the condition
	// that it ends within the vector.
	perLog, empty := 1/math.Log1p(-g.Density), g.survival[g.Dims]
	for i, at := 0, 0; ; i, at = i+1, at+1 {
		x := k.draw(i)
		u := float64(x>>11+1) * 0x1p-53
		if i == 0 {
			u = empty + float64(u*(1-empty)) // the conversion forbids a fused multiply-add
			at = min(g.gap(u, perLog), g.Dims-1)
		} else if at += g.gap(u, perLog); at >= g.Dims {
			return dst
		}
		dst = append(dst, uint32(at)<<1|uint32(x&1))
	}
}

// gap returns the last i for which survival[i] ≥ u. The logarithm, whose last bit
// depends on the platform, only says where to start looking.
func (g *generator) gap(u, perLog float64) int {
	i := max(0, int(min(math.Log(u)*perLog, float64(g.Dims))))
	for i > 0 && g.survival[i] < u {
		i--
	}
	for i < g.Dims && g.survival[i+1] >= u {
		i++
	}
	return i
}

// meanEntries returns about how many elements a sparse index vector has.
func (g *generator) meanEntries() int {
	return max(g.Nonzeros, int(g.Density*float64(g.Dims))+1)
}

// fill sets dst to the elements of a dense index vector from dimension lo on,
// which is a multiple of four.
func (g *generator) fill(dst []float32, k key, lo int) {
	values, scale, i := g.levels, magnitude(g.Dims), lo/4
	for ; len(dst) >= 4; dst, i = dst[4:], i+1 {
		x := k.draw(i)
		dst[0], dst[1] = scale*values[uint16(x)], scale*values[uint16(x>>16)]
		dst[2], dst[3] = scale*values[uint16(x>>32)], scale*values[x>>48]
	}
	for j := range dst {
		dst[j] = scale * values[uint16(k.draw(i)>>(16*j))]
	}
}

// vector returns a whole index vector of any kind.
func (g *generator) vector(label string) []float32 {
	v := make([]float32, g.Dims)
	if g.sparse() {
		entries := g.entries(nil, g.key(label))
		addEntries(v, entries, magnitude(len(entries)))
	} else {
		g.fill(v, g.key(label), 0)
	}
	return v
}

// levels are equally likely values with mean 0 and variance 1.
type levels [1 << 16]float32

var achlioptasLevels = sync.OnceValue(func() *levels {
	l := new(levels)
	for i := range (len(l) + 3) / 6 {
		l[i], l[len(l)-1-i] = -float32(math.Sqrt(3)), float32(math.Sqrt(3))
	}
	return l
})

// normalGrid is the reciprocal of the step that normal levels are rounded to. No
// quantile lies so near the middle of a step that a platform's error could tip it.
const normalGrid = 1 << 16

var normalLevels = sync.OnceValue(func() *levels {
	l := new(levels)
	for i := range len(l) / 2 {
		v := float32(math.Round(normalQuantile(i)*normalGrid) / normalGrid)
		l[i], l[len(l)-1-i] = v, -v
	}
	return l
})

// normalQuantile returns the median of slice i of the normal distribution.
func normalQuantile(i int) float64 {
	return math.Sqrt2 * math.Erfinv(float64(2*i+1)/float64(len(levels{}))-1)
}
