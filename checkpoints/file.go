package checkpoints

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/dppfit/dppfit/internal/archive"
	"github.com/dppfit/dppfit/model"
)

// Load reads a checkpoint, bit for bit as it was saved. It needs no lock, so it
// can look in on a running fit.
func Load(path string) (*State, error) {
	file, err := archive.Load(path)
	if err != nil {
		return nil, err
	}
	s, err := unpack(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

// pack returns the columns of the model's file, with the learner's own beside them.
func (s *State) pack() (*archive.Contents, error) {
	if s == nil || s.Model == nil || s.Model.Training == nil {
		return nil, errors.New("the state holds no model in training")
	}
	file := archive.New(archive.Checkpoint)
	if err := s.Model.Pack(file); err != nil {
		return nil, err
	}
	if err := model.PackComponents(file, "best", s.Best); err != nil {
		return nil, err
	}
	position, err := json.Marshal(s.Position)
	file.Texts["position"] = string(position)
	return file, err
}

func unpack(file *archive.Contents) (s *State, err error) {
	if file.Kind != archive.Checkpoint {
		return nil, errors.New("it is a finished model, not a checkpoint")
	}
	s = new(State)
	if s.Model, err = model.Unpack(file); err != nil {
		return nil, err
	}
	if s.Model.Training == nil {
		return nil, errors.New("it holds no account of the training")
	}
	if s.Best, err = model.UnpackComponents(file, "best"); err != nil {
		return nil, err
	}
	if err := json.Unmarshal([]byte(file.Texts["position"]), &s.Position); err != nil {
		return nil, fmt.Errorf("the learner's position: %w", err)
	}
	return s, nil
}
