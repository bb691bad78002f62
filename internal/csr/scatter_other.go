//go:build !amd64 || purego

package csr

func placeFast[T Float](_, _ *Matrix[T], _ int, _ []int) bool { return false }

func copyNonzeroFast([]int32, []float64, []int32, []float64) (done, kept int) { return 0, 0 }
