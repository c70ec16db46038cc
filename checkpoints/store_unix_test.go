//go:build unix

package checkpoints_test

import (
	"bytes"
	"errors"
	"syscall"
	"testing"

	"github.com/dppfit/dppfit/checkpoints"
	"github.com/dppfit/dppfit/internal/family"
)

func TestFullDiskKeepsThePreviousCheckpoint(t *testing.T) {
	t.Chdir(t.TempDir())
	store, s := open(t, checkpoints.Options{}), state(t)
	must(t, store.Save(s))
	previous := content(t, "m.ckpt")

	var limit syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	// A small file fails at its end, and a large one while Arrow writes it.
	for _, size := range []int{10, 100_000} {
		s.Best.(family.Kernels)[0].BySize = make([]float64, size)
		must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1000, Max: limit.Max}))
		err := store.Save(s)
		must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
		if !errors.Is(err, syscall.EFBIG) || err.Error() != "cannot write m.ckpt: file too large" {
			t.Errorf("got %v", err)
		}
		if !bytes.Equal(content(t, "m.ckpt"), previous) {
			t.Error("the previous checkpoint is lost")
		}
		wantFolder(t, "m.ckpt", "m.ckpt.lock")
	}
	must(t, store.Save(s))
}
