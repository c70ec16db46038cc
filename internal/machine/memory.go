// Package machine tells how much memory this process may use.
package machine

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

const (
	// heapShare is the part of a limit that the heap may fill. The rest is for the
	// program's code and stacks, and for the garbage collector to work in.
	heapShare = 0.9
	// arenaBytes is the step in which the runtime takes addresses for its heap.
	arenaBytes = 64 << 20
)

// systemLimit returns the bytes of heap that the tightest of the system's limits allows.
var systemLimit = sync.OnceValue(func() float64 {
	// A limit that cannot be read is given as 0.
	physical, _ := memlimit.FromSystem()
	group, _ := memlimit.FromCgroup()
	least := processLimit()
	for _, limit := range []uint64{physical, group} {
		if limit > 0 {
			least = min(least, float64(limit))
		}
	}
	return heapShare * least
})

// limit is systemLimit, or GOMEMLIMIT if that is lower.
func limit() float64 { return min(systemLimit(), float64(debug.SetMemoryLimit(-1))) }

// KeepWithinLimits is for the first line of a program, which it may start again. It makes the garbage
// collector heed the system's limits, where it would let the heap grow to twice what is in use.
func KeepWithinLimits() {
	saveAddresses()
	if bytes := limit(); bytes < math.MaxInt64 {
		debug.SetMemoryLimit(int64(bytes))
	}
}

// Memory returns the bytes that this process may still take. The limits are the physical
// memory, the control group and those above it, ulimit -v and -d, and GOMEMLIMIT.
func Memory() float64 { return max(0, limit()-readMetric("/memory/classes/heap/objects:bytes")) }

// Assured returns the bytes that another run of the same job can count on. Advice
// must go by this, since Memory varies by an arena from run to run.
func Assured() float64 {
	bytes := heapShare * Memory()
	return max(bytes-arenaBytes, bytes/2)
}

// ErrMemory is in the error for a job that cannot fit.
var ErrMemory = errors.New("there is not enough memory")

// Require returns an error if a job, which the error names, cannot have that many more bytes.
func Require(job string, bytes float64) error {
	if bytes <= Memory() {
		return nil
	}
	runtime.GC() // garbage counts as memory in use until it is collected
	available := Memory()
	if bytes <= available {
		return nil
	}
	return fmt.Errorf("%w: %s needs about %s, and this process may take %s", ErrMemory, job, inWords(bytes), inWords(available))
}

func inWords(bytes float64) string {
	if bytes < 1e9 {
		return fmt.Sprintf("%.0f MB", bytes/1e6)
	}
	return fmt.Sprintf("%.1f GB", bytes/1e9)
}

// readMetric returns the sum of some of the runtime's metrics.
func readMetric(names ...string) (sum float64) {
	for _, name := range names {
		sample := []metrics.Sample{{Name: name}}
		metrics.Read(sample)
		sum += float64(sample[0].Value.Uint64())
	}
	return sum
}
