//go:build !windows

package safefile

import (
	"errors"
	"syscall"
)

// isBusy reports whether a file could not be replaced or removed because another
// program has it open. Here that happens only on a share that Windows serves.
func isBusy(err error) bool { return errors.Is(err, syscall.EBUSY) || errors.Is(err, syscall.ETXTBSY) }
