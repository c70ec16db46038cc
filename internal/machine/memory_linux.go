package machine

import (
	"fmt"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"slices"

	"golang.org/x/sys/unix"
)

const (
	// A program that is linked with the C library gives each thread a stack of stackBytes,
	// and has up to spareThreads beside those that work.
	stackBytes   = 8 << 20
	spareThreads = 4
)

// processLimit returns the bytes that ulimit -v and ulimit -d leave for the heap. The first
// counts addresses, of which a Go program reserves more than a gigabyte before it does anything.
func processLimit() float64 {
	var mapped, data, skipped float64
	text, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(text), &mapped, &skipped, &skipped, &skipped, &skipped, &data)
	page := float64(os.Getpagesize())
	heap := readMetric("/memory/classes/heap/objects:bytes", "/memory/classes/heap/unused:bytes",
		"/memory/classes/heap/free:bytes", "/memory/classes/heap/released:bytes")
	var stacks float64
	if linksC() {
		stacks = float64(stackBytes * (runtime.GOMAXPROCS(0) + spareThreads))
	}
	// The heap's addresses begin anywhere in its first arena, and the last one cannot be had in part.
	byAddresses := rlimit(unix.RLIMIT_AS) - mapped*page + heap - stacks - arenaBytes
	byData := rlimit(unix.RLIMIT_DATA) - data*page + heap - stacks
	return max(heap, min(byAddresses, byData))
}

func rlimit(resource int) float64 {
	var limit unix.Rlimit
	err := unix.Getrlimit(resource, &limit)
	if err != nil || limit.Cur == unix.RLIM_INFINITY {
		return math.Inf(1)
	}
	return float64(limit.Cur)
}

func linksC() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "CGO_ENABLED", Value: "1"})
}

// saveAddresses starts the program again if ulimit -v is set. The C library reserves 64 MB
// for each thread, which soon leaves no room for the next, and is told not to only at the start.
func saveAddresses() {
	const arenas = "MALLOC_ARENA_MAX"
	if math.IsInf(rlimit(unix.RLIMIT_AS), 1) || os.Getenv(arenas) != "" || !linksC() {
		return
	}
	if program, err := os.Executable(); err == nil {
		_ = unix.Exec(program, os.Args, append([]string{arenas + "=1"}, os.Environ()...)) // without it we go on as we are
	}
}
