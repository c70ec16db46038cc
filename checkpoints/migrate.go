package checkpoints

import (
	"encoding/json"

	"github.com/dppfit/dppfit/internal/family"
	"github.com/dppfit/dppfit/model"
)

// fromVersion1 completes a state that was read from a checkpoint of version 1.
// There the candidate under way was spread over the position and the training,
// and a single kernel of the diagonal family did not count as independent.
func (s *State) fromVersion1(position string) error {
	var old struct{ Components int }
	if err := json.Unmarshal([]byte(position), &old); err != nil {
		return err
	}
	t := s.Training
	diagonal := t.Settings["kernel"] == "diagonal"
	s.Candidate = model.Candidate{Prior: t.Prior, Components: old.Components, Independent: t.Independent || diagonal}
	for i := range t.Trials {
		t.Trials[i].Independent = t.Trials[i].Independent || diagonal
	}
	if s.Stage == "signs" {
		s.Stage = family.Escape
	}
	if t.CustomLoss { // its probe was taken at another kernel than it is now
		t.Settings["loss"] = "custom"
	}
	if best, ok := s.Best.(family.Kernels); ok { // its kind was not recorded
		block, isSpectral := best[0].Kernel.Arrays()["block"]
		t.Chosen = model.Candidate{Components: len(best), Independent: isSpectral && len(block) == 0}
	}
	return nil
}
