package safefile

import (
	"errors"
	"fmt"
	"os"
	"runtime"

	"github.com/gofrs/flock"
)

// ErrLocked is the error for a file that somebody else has locked.
var ErrLocked = errors.New("another run is using it")

// A Lock is a claim on a file, held in the file's name + ".lock". The system
// drops the claim when its process ends, however that comes about.
type Lock struct {
	// Inherited is set if the last holder was killed, and may have left drafts.
	Inherited bool

	file *flock.Flock
}

// TryLock claims path, which need not exist, or fails at once with ErrLocked.
func TryLock(path string) (*Lock, error) {
	name := path + ".lock"
	for {
		_, absent := os.Stat(name)
		file := flock.New(name, flock.SetPermissions(0o666))
		locked, err := file.TryLock()
		if err != nil {
			return nil, &Error{path, cause(err)}
		}
		if !locked {
			return nil, fmt.Errorf("%s: %w", path, ErrLocked)
		}
		// The last holder may have removed the lock file after we opened it,
		// and a lock on a file without a name keeps nobody out.
		held, err := file.Stat()
		if err != nil {
			return nil, errors.Join(err, file.Unlock())
		}
		if named, err := os.Stat(name); err == nil && os.SameFile(held, named) {
			return &Lock{Inherited: absent == nil, file: file}, nil
		}
		if err := file.Unlock(); err != nil {
			return nil, err
		}
	}
}

// Unlock drops the claim and removes the lock file. A second call does nothing.
func (l *Lock) Unlock() error {
	if !l.file.Locked() {
		return nil
	}
	if runtime.GOOS == "windows" {
		// An open file cannot be removed there, which also protects the next holder's.
		defer os.Remove(l.file.Path())
	} else {
		_ = os.Remove(l.file.Path()) // one that stays is harmless
	}
	return l.file.Unlock()
}
