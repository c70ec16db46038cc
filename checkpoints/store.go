package checkpoints

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/dppfit/dppfit/internal/archive"
	"github.com/dppfit/dppfit/internal/safefile"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
)

// Suffix turns the name of a model file into that of its checkpoint.
const Suffix = ".ckpt"

// Values for Options.Every.
const (
	DefaultEvery               = 30 * time.Second
	EachStep     time.Duration = -1
)

// The reasons for which a Store refuses to work.
var (
	ErrExists   = errors.New("a checkpoint of an earlier run is there")
	ErrMismatch = errors.New("the checkpoint is of another fit")
	ErrLocked   = safefile.ErrLocked
	ErrBusy     = safefile.ErrBusy
)

// Options say when a Store saves, and what it does with a checkpoint that is
// already there. With neither Resume nor Overwrite, it refuses to touch one.
type Options struct {
	// Every is the time between saves, or EachStep. Zero means DefaultEvery.
	Every time.Duration
	// Resume goes on from the checkpoint if there is one, whatever Overwrite says.
	Resume bool
	// Overwrite starts afresh, and replaces the checkpoint at the first save.
	Overwrite bool
}

// A Store is the checkpoint file of one fit, locked against other runs until
// Close. It is safe for concurrent use. A nil *Store does nothing.
type Store struct {
	path    string
	options Options
	lock    *safefile.Lock

	mu      sync.Mutex
	saved   time.Time
	unsaved *State // the last that was offered, unless it is on disk
	closed  bool
}

// Open claims the checkpoint at path, which need not exist.
// It fails with ErrLocked or ErrExists where another run could lose work.
func Open(path string, o Options) (*Store, error) {
	lock, err := safefile.TryLock(path)
	if err != nil {
		return nil, err
	}
	if lock.Inherited { // the last run was killed, perhaps while it wrote the checkpoint or its model
		safefile.Sweep(path)
		safefile.Sweep(strings.TrimSuffix(path, Suffix))
	}
	if _, err := os.Stat(path); err == nil && !o.Resume && !o.Overwrite {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, ErrExists), lock.Unlock())
	}
	o.Every = cmp.Or(o.Every, DefaultEvery)
	return &Store{path: path, options: o, lock: lock, saved: time.Now()}, nil
}

// Path returns the name of the checkpoint file.
func (s *Store) Path() string {
	if s == nil {
		return ""
	}
	return s.path
}

// Resume returns the state to go on from, or nil if the fit is to start afresh.
// It fails with ErrMismatch if the checkpoint is not of the data with that
// fingerprint, under those settings, and of the custom loss with that probe.
func (s *Store) Resume(data string, settings model.Settings, probe string) (*State, error) {
	if s == nil || !s.options.Resume {
		return nil, nil
	}
	state, err := Load(s.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if err := state.Training.Match(data, settings); err != nil {
		return nil, fmt.Errorf("%s: %w: %w", s.path, ErrMismatch, err)
	}
	if state.Probe != "" && state.Probe != probe {
		return nil, fmt.Errorf("%s: %w: the custom loss was %s at the start, and is now %s", s.path, ErrMismatch, state.Probe, probe)
	}
	return state, nil
}

// Offer gives the store a state that will not change, and saves it if it is time to.
// If another program has the file open, as can matter on Windows, a later save makes up for this one.
func (s *Store) Offer(state *State) error {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unsaved = state
	if time.Since(s.saved) < s.options.Every {
		return nil
	}
	err := s.flush()
	if errors.Is(err, ErrBusy) {
		return nil
	}
	return err
}

// Save replaces the checkpoint and syncs it. If that fails, the previous one stays.
func (s *Store) Save(state *State) error {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unsaved = cmp.Or(state, &State{}) // which pack refuses
	return s.flush()
}

// Flush saves the last state that was offered, unless it is saved already. A program
// that must end cannot always wait for a cancelled fit, and may call this while the fit runs.
func (s *Store) Flush() error {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.flush()
}

// saveFile writes the checkpoint. Tests replace it, to act as other systems do.
var saveFile = (*archive.Contents).Save

func (s *Store) flush() error {
	if s.unsaved == nil {
		return nil
	}
	if s.closed { // another run may have the file by now
		return &safefile.Error{Path: s.path, Err: fs.ErrClosed}
	}
	file, err := s.unsaved.pack()
	if err != nil {
		return &safefile.Error{Path: s.path, Err: err}
	}
	err = saveFile(file, s.path)
	s.saved = time.Now()
	if err == nil {
		s.unsaved = nil
	}
	return err
}

// Remove deletes the checkpoint, if there is one. Call it once the finished model is saved.
func (s *Store) Remove() error {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unsaved = nil
	return safefile.Remove(s.path)
}

// Close lets other runs use the checkpoint, which stays on disk.
func (s *Store) Close() error {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	return s.lock.Unlock()
}

// Law returns the law of the fit that Resume would go on from. It is empty if
// there is none, or if that cannot be read, which Resume then reports.
func (s *Store) Law() likelihood.Law {
	if s == nil || !s.options.Resume {
		return ""
	}
	state, err := Load(s.path)
	if err != nil || state.Model == nil {
		return ""
	}
	return state.Model.Law
}
