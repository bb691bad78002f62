//go:build !amd64 || purego

package kernel

func acceleratedFactor() []*factorSet { return nil }
