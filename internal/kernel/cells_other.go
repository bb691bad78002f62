//go:build !amd64 || purego

package kernel

func acceleratedCells() []*cellSet { return nil }
