//go:build !amd64 || purego

package kernel

func acceleratedDrawers() []drawer { return nil }
