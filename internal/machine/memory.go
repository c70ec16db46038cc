// Package machine tells how much memory this process may use.
package machine

import (
	"math"
	"runtime/debug"
)

// Memory returns the least limit in bytes among the physical memory, the
// process's own limits and GOMEMLIMIT, or 0 if none is known.
func Memory() uint64 {
	least := uint64(debug.SetMemoryLimit(-1))
	for _, limit := range limits() {
		if limit > 0 {
			least = min(least, limit)
		}
	}
	if least == math.MaxInt64 {
		return 0
	}
	return least
}
