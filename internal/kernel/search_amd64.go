//go:build amd64 && !purego

package kernel

import (
	"slices"

	"golang.org/x/sys/cpu"
)

// pairLimit keeps two products of a query's code and a row's byte within the
// 16 bits that hold their sum where there is no VNNI.
const pairLimit = 64

func acceleratedSearch() (sets []*searchSet) {
	if slices.Contains(available, &avx512) {
		plain := searchSet{
			name: "AVX-512",
			fold: [terms]func(x, y []float64) float64{
				Product: foldProductF64AVX512, SquaredGap: foldSquaredGapF64AVX512, Gap: foldGapF64AVX512,
				LargestGap: foldLargestGapF64AVX512, RelativeGap: foldRelativeGapF64AVX512,
				Lesser: foldLesserF64AVX512, Greater: foldGreaterF64AVX512, Divergence: foldDivergenceF64AVX512,
			},
			wholePowerGap: wholePowerGapF64AVX512, powerGap: powerGapF64AVX512, addPostings: addPostingsF64AVX2,
			screenOne: screen1F32AVX512, screenSix: screen6F32AVX512, queryLimit: pairLimit,
		}
		if vnni := plain; cpu.X86.HasAVX512VNNI {
			vnni.name, vnni.queryLimit = "AVX-512 VNNI", RowLimit
			vnni.screenOne, vnni.screenSix = screen1VNNIF32AVX512, screen6VNNIF32AVX512
			sets = append(sets, &vnni)
		}
		sets = append(sets, &plain)
	}
	if slices.Contains(available, &avx2) {
		sets = append(sets, &searchSet{
			name: "AVX2",
			fold: [terms]func(x, y []float64) float64{
				Product: foldProductF64AVX2, SquaredGap: foldSquaredGapF64AVX2, Gap: foldGapF64AVX2,
				LargestGap: foldLargestGapF64AVX2, RelativeGap: foldRelativeGapF64AVX2,
				Lesser: foldLesserF64AVX2, Greater: foldGreaterF64AVX2, Divergence: foldDivergenceF64AVX2,
			},
			wholePowerGap: wholePowerGapF64AVX2, powerGap: powerGapF64AVX2, addPostings: addPostingsF64AVX2,
			screenOne: screen1F32AVX2, screenSix: screen6F32AVX2, queryLimit: pairLimit,
		})
	}
	return sets
}
