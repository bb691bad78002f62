//go:build amd64 && !purego

package kernel

import "slices"

func acceleratedFactor() (sets []*factorSet) {
	if slices.Contains(available, &avx512) {
		sets = append(sets, &factorSet{"AVX-512", ratiosF32AVX512, spreadF32AVX512, rescaleF32AVX512, sweepF32AVX512, weightedLogF64AVX512})
	}
	if slices.Contains(available, &avx2) {
		sets = append(sets, &factorSet{"AVX2", ratiosF32AVX2, spreadF32AVX2, rescaleF32AVX2, sweepF32AVX2, weightedLogF64AVX2})
	}
	return sets
}
