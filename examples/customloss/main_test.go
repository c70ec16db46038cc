package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestContrastLowersRejectedPlaylists(t *testing.T) {
	var out strings.Builder
	if err := run(t.Context(), &out); err != nil {
		t.Fatal(err)
	}
	var weight, kept, rejected [2]float64
	for i, line := range strings.Split(out.String(), "\n")[2:4] {
		if _, err := fmt.Sscan(line, &weight[i], &kept[i], &rejected[i]); err != nil {
			t.Fatal(err)
		}
	}
	if rejected[1] > rejected[0]-0.2 || kept[1] < kept[0]-0.1 {
		t.Errorf("the contrastive loss did not help:\n%s", &out)
	}
}
