package safefile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/gofrs/flock"
)

// ErrLocked is the error for a file that somebody else has locked.
var ErrLocked = errors.New("another run is using it")

// A Lock is a claim on a file, held in a lock file beside it. The system drops
// the claim when its process ends, however that comes about.
type Lock struct {
	// Inherited is set if the last holder was killed, and may have left drafts.
	Inherited bool

	file *flock.Flock
}

// TryLock claims path, which need not exist, or fails at once with ErrLocked.
// The lock file is path + ".lock".
func TryLock(path string) (*Lock, error) { return tryLock(path, path+".lock") }

// TryLockHidden is TryLock for a name of the user's choosing, beside which NAME.lock
// may be a file of their own. The lock file is hidden, and is shared by all links to path.
func TryLockHidden(path string) (*Lock, error) {
	folder, name := filepath.Split(resolve(path))
	return tryLock(path, folder+"."+name+".dppfit.lock")
}

// lockFile takes the system's lock. Tests replace it, to act as other file systems do.
var lockFile = (*flock.Flock).TryLock

func tryLock(path, name string) (*Lock, error) {
	// NFS grants an exclusive lock only on a file that is open for writing.
	access := os.O_RDWR
	for {
		_, statErr := os.Stat(name)
		existed := statErr == nil
		file := flock.New(name, flock.SetFlag(os.O_CREATE|access), flock.SetPermissions(0o666))
		locked, err := lockFile(file)
		switch {
		case errors.Is(err, fs.ErrPermission) && access == os.O_RDWR:
			access = os.O_RDONLY // the lock file may be another user's
			continue
		case errors.Is(err, errors.ErrUnsupported), errors.Is(err, syscall.ENOLCK):
			// Some shared file systems have no locks. Files there still appear whole.
			_ = os.Remove(name)
			return &Lock{file: file}, nil
		case err != nil:
			return nil, &Error{path, cause(err)}
		case !locked:
			return nil, fmt.Errorf("%s: %w", path, ErrLocked)
		}
		// The last holder may have removed the lock file after we opened it,
		// and a lock on a file without a name keeps nobody out.
		if isNamed(file) {
			return &Lock{Inherited: existed, file: file}, nil
		}
		if err := file.Unlock(); err != nil {
			return nil, err
		}
	}
}

func isNamed(file *flock.Flock) bool {
	held, heldErr := file.Stat()
	named, namedErr := os.Stat(file.Path())
	return heldErr == nil && namedErr == nil && os.SameFile(held, named)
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
