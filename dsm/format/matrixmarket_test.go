package format_test

import (
	"fmt"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/semspace/semspace/dsm/format"
)

func TestArraysOfEverySymmetry(t *testing.T) {
	for symmetry, mirror := range map[string]float64{"general": 0, "symmetric": 1, "skew-symmetric": -1} {
		for _, n := range []int{1, 2, 16, 17, 50} {
			want, text := mat.NewDense(n, n, nil), fmt.Appendf(nil, "%%%%MatrixMarket matrix array real %s\n%d %d\n", symmetry, n, n)
			for j := range n {
				for i := range n {
					if mirror != 0 && i < j || mirror < 0 && i == j {
						continue
					}
					v := float64((3*i + 5*j*j + 1) % 7)
					if mirror != 0 {
						want.Set(j, i, mirror*v)
					}
					want.Set(i, j, v)
					text = fmt.Appendln(text, v)
				}
			}
			if got := must(format.Read(t.Context(), strings.NewReader(string(text)), options{})); !mat.Equal(got, want) {
				t.Errorf("a %s array of side %d is misread", symmetry, n)
			}
		}
	}
}
