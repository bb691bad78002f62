//go:build !amd64 || purego

package kernel

func accelerated() []*implementation { return nil }

func acceleratedSearch() []*searchSet { return nil }
