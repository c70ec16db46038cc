package checkpoints

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/dppfit/dppfit/internal/archive"
	"github.com/dppfit/dppfit/internal/families"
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
	if s == nil || s.Training == nil {
		return nil, errors.New("the state holds no fit")
	}
	file := archive.New(archive.Checkpoint)
	position, err := json.Marshal(s.Position)
	file.Texts["position"] = string(position)
	return file, errors.Join(err, s.packFit(file), families.Pack(file, "best", s.Best))
}

func (s *State) packFit(file *archive.Contents) error {
	if s.Model != nil {
		return s.Model.Pack(file)
	}
	training, err := json.Marshal(s.Training)
	file.Texts["training"] = string(training)
	return errors.Join(err, families.Pack(file, "component", s.Params))
}

func unpack(file *archive.Contents) (s *State, err error) {
	if file.Kind != archive.Checkpoint {
		return nil, errors.New("it is a finished model, not a checkpoint")
	}
	if s, err = unpackFit(file); err != nil {
		return nil, err
	}
	if s.Params == nil || s.Training == nil {
		return nil, errors.New("it holds no account of a fit")
	}
	if s.Best, err = families.Unpack(file, "best"); err != nil {
		return nil, err
	}
	if err := json.Unmarshal([]byte(file.Texts["position"]), &s.Position); err != nil {
		return nil, fmt.Errorf("the learner's position: %w", err)
	}
	if file.Version == 1 {
		err = s.fromVersion1(file.Texts["position"])
	}
	return s, err
}

// unpackFit reads the parameters and the training, as a model if they are of one.
func unpackFit(file *archive.Contents) (s *State, err error) {
	s = new(State)
	if file.Texts["model"] == "" {
		s.Params, err = families.Unpack(file, "component")
		return s, errors.Join(err, json.Unmarshal([]byte(file.Texts["training"]), &s.Training))
	}
	if s.Model, err = model.Unpack(file); err != nil {
		return nil, err
	}
	s.Params, s.Training = s.Model.Fitted().Params, s.Model.Training
	return s, nil
}
