// Package safefile writes files that appear whole or not at all, and keeps two
// processes from working on one file.
package safefile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/rogpeppe/go-internal/robustio"
)

// A draft is the hidden file ".NAME.xxxxxxxx.draft", beside the file that it becomes.
const draftTail = ".%08x.draft"

// ErrBusy is the error for a file that cannot be replaced while it is open elsewhere, as on Windows.
var ErrBusy = errors.New("another program has it open")

// An Error is a failure to write a file.
type Error struct {
	Path string
	Err  error
}

func (e *Error) Error() string { return fmt.Sprintf("cannot write %s: %v", e.Path, e.Err) }
func (e *Error) Unwrap() error { return e.Err }

// Write replaces the file at path with what write produces, and syncs it. If
// write or the disk fails, the file is left as it was. A symbolic link is followed,
// and an existing file keeps its permissions.
func Write(path string, write func(io.Writer) error) error {
	if err := replace(resolve(path), write); err != nil {
		return &Error{path, err}
	}
	return nil
}

// Check returns an error if Write would fail before its first byte.
func Check(path string) error {
	draft, err := newDraft(resolve(path))
	if err != nil {
		return &Error{path, err}
	}
	return errors.Join(draft.Close(), os.Remove(draft.Name()))
}

// Remove deletes the file at path, if there is one.
func Remove(path string) error {
	err := os.Remove(path)
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return fmt.Errorf("cannot remove %s: %w", path, busyOrCause(err))
}

func replace(path string, write func(io.Writer) error) error {
	draft, err := newDraft(path)
	if err != nil {
		return err
	}
	renamed := false
	defer func() {
		if !renamed {
			_ = draft.Close()
			_ = os.Remove(draft.Name())
		}
	}()
	buffer := bufio.NewWriterSize(bare{draft}, 1<<16)
	if err := write(buffer); err != nil {
		return err
	}
	if err := buffer.Flush(); err != nil {
		return err
	}
	if err := draft.Sync(); err != nil {
		return cause(err)
	}
	if err := draft.Close(); err != nil {
		return cause(err)
	}
	if err := robustio.Rename(draft.Name(), path); err != nil { // on Windows it waits two seconds for a reader
		return busyOrCause(err)
	}
	renamed = true
	syncFolder(filepath.Dir(path))
	return nil
}

func newDraft(path string) (*os.File, error) {
	old, err := os.Stat(path)
	exists := err == nil
	if exists && !old.Mode().IsRegular() {
		return nil, errors.New("it is a folder or a device, not a file")
	}
	folder, name := filepath.Split(path)
	// Unlike os.CreateTemp, this leaves the permissions to the umask.
	draft, err := os.OpenFile(folder+"."+name+fmt.Sprintf(draftTail, rand.Uint32()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, cause(err)
	}
	if exists {
		_ = draft.Chmod(old.Mode().Perm()) // some file systems have no permissions
	}
	return draft, nil
}

// syncFolder makes a renaming last. Not every file system can, and the file is whole either way.
func syncFolder(path string) {
	if runtime.GOOS == "windows" {
		return
	}
	if folder, err := os.Open(path); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}

// Sweep removes the drafts of path that a killed process left behind.
// The caller must know that nobody is writing path.
func Sweep(path string) {
	path = resolve(path)
	entries, _ := os.ReadDir(filepath.Dir(path)) // litter that cannot be listed does no harm
	for _, entry := range entries {
		if tail, ok := strings.CutPrefix(entry.Name(), "."+filepath.Base(path)); ok {
			var id uint32
			if _, err := fmt.Sscanf(tail, draftTail, &id); err == nil && tail == fmt.Sprintf(draftTail, id) {
				_ = os.Remove(filepath.Join(filepath.Dir(path), entry.Name()))
			}
		}
	}
}

// resolve returns the file that path names, if it is a link to one.
func resolve(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// bare is a file whose errors do not name it, since a draft's name means nothing to a user.
type bare struct{ file *os.File }

func (b bare) Write(p []byte) (int, error) {
	n, err := b.file.Write(p)
	return n, cause(err)
}

func busyOrCause(err error) error {
	if isBusy(err) {
		return fmt.Errorf("%w (%w)", ErrBusy, cause(err))
	}
	return cause(err)
}

// cause strips the operation and the path from an error of package os.
func cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	if e, ok := errors.AsType[*os.LinkError](err); ok {
		return e.Err
	}
	return err
}
