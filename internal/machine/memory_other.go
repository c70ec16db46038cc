//go:build !linux && !darwin

package machine

func limits() []uint64 { return nil }
