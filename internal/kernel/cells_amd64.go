//go:build amd64 && !purego

package kernel

import "slices"

func acceleratedCells() (sets []*cellSet) {
	if slices.Contains(available, &avx512) {
		sets = append(sets, &cellSet{"AVX-512", multiplyF64AVX512, positiveLogsF64AVX512, inspectF64AVX512, copyNonzeroF64AVX512, placeF32AVX2, placeF64AVX2})
	}
	if slices.Contains(available, &avx2) {
		sets = append(sets, &cellSet{"AVX2", multiplyF64AVX2, positiveLogsF64AVX2, inspectF64AVX2, copyNonzeroGo, placeF32AVX2, placeF64AVX2})
	}
	return sets
}
