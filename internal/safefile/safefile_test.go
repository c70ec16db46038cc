package safefile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
)

func text(s string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, s)
		return err
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantFolder(t *testing.T, want ...string) {
	t.Helper()
	entries, err := os.ReadDir(".")
	must(t, err)
	var names []string
	for _, e := range entries {
		names = append(names, e.Name())
	}
	if !slices.Equal(names, want) {
		t.Errorf("the folder holds %q, want %q", names, want)
	}
}

func wantText(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", path, got, err, want)
	}
}

func TestFailedWriteKeepsTheOldFile(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, Write("f", text("old")))
	broken := errors.New("broken")
	err := Write("f", func(w io.Writer) error {
		_, err := w.Write(make([]byte, 1<<20))
		wantText(t, "f", "old")
		return errors.Join(err, broken)
	})
	if !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
	wantText(t, "f", "old")
	wantFolder(t, "f")
}

func TestPermissionsAndLinks(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("no such permissions")
	}
	t.Chdir(t.TempDir())
	mode := func(path string) os.FileMode {
		info, err := os.Stat(path)
		must(t, err)
		return info.Mode()
	}
	must(t, os.WriteFile("plain", nil, 0o666))
	must(t, Write("new", text("a")))
	if mode("new") != mode("plain") {
		t.Errorf("a new file has the mode %v, want %v", mode("new"), mode("plain"))
	}
	must(t, os.Chmod("new", 0o600))
	must(t, os.Symlink("new", "link"))
	must(t, Write("link", text("b")))
	wantText(t, "new", "b")
	if mode("new") != 0o600 {
		t.Errorf("a private file became %v", mode("new"))
	}
}

func TestCheck(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.Mkdir("folder", 0o777))
	must(t, Check("f"))
	for _, path := range []string{"folder", filepath.Join("absent", "f")} {
		if Check(path) == nil || Write(path, text("a")) == nil {
			t.Errorf("%s was taken for a file", path)
		}
	}
	wantFolder(t, "folder")
}

func TestSweepTakesOnlyDrafts(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"f", "f.x"} {
		draft, err := newDraft(name)
		must(t, err)
		must(t, draft.Close())
	}
	must(t, os.WriteFile(".f.cafe.draft", nil, 0o666))
	Sweep("f")
	if left, _ := filepath.Glob(".f.*"); len(left) != 2 {
		t.Errorf("left %q, want the user's file and the other file's draft", left)
	}
	Sweep("f.x")
	wantFolder(t, ".f.cafe.draft")
}

func TestLockHasOneHolderAndLeavesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	var holders, refused atomic.Int32
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for range 500 {
				lock, err := TryLock("f")
				if err != nil {
					refused.Add(1)
					continue
				}
				if holders.Add(1) != 1 {
					t.Error("two hold the lock")
				}
				if _, err := TryLock("f"); !errors.Is(err, ErrLocked) {
					t.Errorf("a held lock gave %v", err)
				}
				runtime.Gosched()
				holders.Add(-1)
				if err := lock.Unlock(); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	if refused.Load() == 2000 {
		t.Error("nobody got the lock")
	}
	wantFolder(t)
}

func TestReaderDoesNotLoseTheFile(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, Write("f", text("old")))
	reader, err := os.Open("f")
	must(t, err)
	err = Write("f", text("new"))
	must(t, reader.Close())
	if runtime.GOOS == "windows" && errors.Is(err, ErrBusy) {
		wantText(t, "f", "old")
		err = Write("f", text("new"))
	}
	must(t, err)
	wantText(t, "f", "new")
	wantFolder(t, "f")
}
