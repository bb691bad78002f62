//go:build amd64 && !purego

package kernel

import "slices"

func acceleratedFactor() (sets []*factorSet) {
	if slices.Contains(available, &avx512) {
		sets = append(sets, &factorSet{
			"AVX-512", ratiosF32AVX512, spreadF32AVX512, rescaleF32AVX512, sweepF32AVX512,
			extrapolateF32AVX512, transposeF32AVX2, weightedLogF64AVX512,
		})
	}
	if slices.Contains(available, &avx2) {
		sets = append(sets, &factorSet{
			"AVX2", ratiosF32AVX2, spreadF32AVX2, rescaleF32AVX2, sweepF32AVX2,
			extrapolateF32AVX2, transposeF32AVX2, weightedLogF64AVX2,
		})
	}
	return sets
}
