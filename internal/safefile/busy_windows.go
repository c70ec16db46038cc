package safefile

import (
	"errors"

	"golang.org/x/sys/windows"
)

// isBusy reports whether a file could not be replaced or removed because another program has it open.
func isBusy(err error) bool {
	return errors.Is(err, windows.ERROR_SHARING_VIOLATION) || errors.Is(err, windows.ERROR_ACCESS_DENIED)
}
