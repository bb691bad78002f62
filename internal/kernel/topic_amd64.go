//go:build amd64 && !purego

package kernel

import "slices"

func acceleratedDrawers() (list []drawer) {
	if slices.Contains(available, &avx512) {
		list = append(list, drawer{"AVX-512", 16, drawTopicsF32AVX512})
	}
	if slices.Contains(available, &avx2) {
		list = append(list, drawer{"AVX2", 8, drawTopicsF32AVX2})
	}
	return list
}
