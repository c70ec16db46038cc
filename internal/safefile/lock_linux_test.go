package safefile

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"
)

// NFS turns flock into a lock on the bytes of the whole file, which this takes on the lock's own descriptor.
func TestLockFileCanTakeTheLockOfNFS(t *testing.T) {
	t.Chdir(t.TempDir())
	defer syscall.Umask(syscall.Umask(0o022))
	lock, err := TryLock("f")
	must(t, err)
	defer func() { must(t, lock.Unlock()) }()
	named, err := os.Stat("f.lock")
	must(t, err)
	descriptors, err := filepath.Glob("/proc/self/fd/*")
	must(t, err)
	for _, path := range descriptors {
		if open, err := os.Stat(path); err == nil && os.SameFile(open, named) {
			fd, _ := strconv.Atoi(filepath.Base(path))
			must(t, unix.FcntlFlock(uintptr(fd), unix.F_SETLK, &unix.Flock_t{Type: unix.F_WRLCK}))
			return
		}
	}
	t.Fatal("the lock file is not open")
}

// refuseLocks makes the next attempts at a lock fail with these errors.
func refuseLocks(t *testing.T, refusals ...error) {
	system := lockFile
	t.Cleanup(func() { lockFile = system })
	lockFile = func(file *flock.Flock) (bool, error) {
		if len(refusals) == 0 {
			return system(file)
		}
		must(t, os.WriteFile(file.Path(), nil, 0o666))
		refusal := refusals[0]
		refusals = refusals[1:]
		return false, refusal
	}
}

func TestFileSystemWithoutLocksCanBeWrittenTo(t *testing.T) {
	t.Chdir(t.TempDir())
	refuseLocks(t, syscall.ENOLCK, syscall.ENOSYS, syscall.EOPNOTSUPP)
	for range 3 {
		lock, err := TryLockHidden("f")
		must(t, err)
		must(t, lock.Unlock())
		wantFolder(t)
	}
}

func TestLockFileOfAnotherUserIsTakenOver(t *testing.T) {
	t.Chdir(t.TempDir())
	refuseLocks(t, syscall.EACCES)
	lock, err := TryLock("f")
	must(t, err)
	if _, err := TryLock("f"); !errors.Is(err, ErrLocked) || !lock.Inherited {
		t.Errorf("a second claim gave %v; inherited: %v", err, lock.Inherited)
	}
	must(t, lock.Unlock())
}

func TestHiddenLockFollowsLinksAndSparesTheUsersFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, Write("f", text("a")))
	must(t, Write("f.lock", text("mine")))
	must(t, os.Symlink("f", "link"))
	lock, err := TryLockHidden("f")
	must(t, err)
	if _, err := TryLockHidden("link"); !errors.Is(err, ErrLocked) {
		t.Errorf("a claim through a link gave %v", err)
	}
	must(t, lock.Unlock())
	wantFolder(t, "f", "f.lock", "link")
}
