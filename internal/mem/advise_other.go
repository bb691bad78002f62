//go:build !linux

package mem

func preferHugePages([]byte) {}

func discard([]byte) {}
