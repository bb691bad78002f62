package randproj

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Saved models depend on these sums. A change that alters one breaks them all.
func TestIndexVectorsNeverChange(t *testing.T) {
	for p, want := range map[Projection]uint32{
		{}:                                0x9247bc5b,
		{Dims: 301, Nonzeros: 4, Seed: 7}: 0x978cf42f,
		{Kind: VerySparse}:                0xa11f446a,
		{Kind: VerySparse, Dims: 301, Density: 0.002, Seed: 7}: 0xd8a343d1,
		{Kind: Achlioptas, Dims: 301, Seed: 7}:                 0x77272862,
		{Kind: Gaussian, Dims: 301, Seed: math.MaxUint64}:      0x2956f314,
	} {
		g, sum := must(newGenerator(p)), crc32.NewIEEE()
		for i := range 1000 {
			check(t, binary.Write(sum, binary.LittleEndian, g.vector([]string{"", "fox", "café\xff"}[i%3]+strconv.Itoa(i))))
		}
		if sum.Sum32() != want {
			t.Errorf("%+v: the checksum is %#x, want %#x", p, sum.Sum32(), want)
		}
	}
}

func TestDrawIsSplitMix64(t *testing.T) {
	if a, b := key(0).draw(0), key(0).draw(1); a != 0xe220a8397b1dcdaf || b != 0x6e789e6aa1b965f4 {
		t.Errorf("the sequence of seed 0 starts %#x, %#x", a, b)
	}
}

func TestNormalLevelsAreSafelyRounded(t *testing.T) {
	for i, level := range normalLevels() {
		if want := distuv.UnitNormal.Quantile((float64(i) + 0.5) / (1 << 16)); math.Abs(float64(level)-want) > 1e-5 {
			t.Fatalf("level %d is %v, want %v", i, level, want)
		}
		if _, part := math.Modf(math.Abs(normalQuantile(i)) * normalGrid); math.Abs(part-0.5) < 1e-12*normalGrid {
			t.Errorf("level %d is within 1e-12 of being rounded the other way", i)
		}
	}
}

func TestDistributions(t *testing.T) {
	const dims, n = 50, 20_000
	for p, wantShare := range map[Projection]float64{
		{Nonzeros: 5}:                     0.1,
		{Kind: VerySparse, Density: 0.2}:  0.2,
		{Kind: VerySparse, Density: 1}:    1,
		{Kind: VerySparse, Density: 0.01}: 0.01 / (1 - math.Pow(0.99, dims)),
		{Kind: Achlioptas}:                1.0 / 3,
		{Kind: Gaussian}:                  1,
	} {
		p.Dims = dims
		g := must(newGenerator(p))
		var elements [dims][]float64
		for i := range n {
			for d, v := range g.vector(strconv.Itoa(i)) {
				elements[d] = append(elements[d], float64(v)*math.Sqrt(dims))
			}
		}
		// Each bound is five standard errors.
		unit := 5 / math.Sqrt(n)
		for d, x := range elements {
			share := float64(len(slices.DeleteFunc(slices.Clone(x), func(v float64) bool { return v == 0 }))) / n
			mean, variance := stat.MeanVariance(x, nil)
			across, along := stat.Correlation(x, elements[(d+1)%dims], nil), stat.Correlation(x[1:], x[:n-1], nil)
			if math.Abs(share-wantShare) > unit*math.Sqrt(wantShare*(1-wantShare)) || math.Abs(variance-1) > unit*math.Sqrt(max(2, 1/wantShare)) ||
				max(math.Abs(mean), math.Abs(across), math.Abs(along)) > unit {
				t.Fatalf("%+v, dimension %d: share %v, mean %v, variance %v, correlations %v and %v", p, d, share, mean, variance, across, along)
			}
		}
	}
}

func TestSparseVectorsHaveLengthOne(t *testing.T) {
	for _, p := range []Projection{{Dims: 1}, {Dims: 7, Nonzeros: 7}, {}, {Kind: VerySparse, Dims: 2}, {Kind: VerySparse, Density: minDensity}} {
		g := must(newGenerator(p))
		for i := range 2000 {
			var squares float64
			var nonzeros int
			for _, v := range g.vector(strconv.Itoa(i)) {
				if v != 0 {
					squares, nonzeros = squares+float64(v*v), nonzeros+1
				}
			}
			if math.Abs(squares-1) > 1e-6 || g.Kind == Ternary && nonzeros != g.Nonzeros {
				t.Fatalf("%+v: vector %d has %d nonzeros and the squared length %v", p, i, nonzeros, squares)
			}
		}
	}
}
