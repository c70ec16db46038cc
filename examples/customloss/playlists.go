package main

import (
	"errors"
	"math/rand/v2"

	"github.com/dppfit/dppfit/subset"
)

const (
	songs         = 36
	songsOnAlbum  = 3
	songsInList   = 5
	chanceToSpurn = 0.85 // for each pair of songs from one album
)

type verdicts struct{ kept, rejected *subset.Table }

// listen offers random playlists to a listener who tires of hearing one album twice.
func listen(seed uint64, offers int) (verdicts, error) {
	rng := rand.New(rand.NewPCG(seed, 0))
	var kept, rejected [][]int
	for range offers {
		list, spurned := rng.Perm(songs)[:songsInList], false
		for a, song := range list {
			for _, other := range list[:a] {
				spurned = spurned || song/songsOnAlbum == other/songsOnAlbum && rng.Float64() < chanceToSpurn
			}
		}
		if spurned {
			rejected = append(rejected, list)
		} else {
			kept = append(kept, list)
		}
	}
	keptTable, err1 := subset.FromIndices(kept, nil, subset.Numbered(songs))
	rejectedTable, err2 := subset.FromIndices(rejected, nil, subset.Numbered(songs))
	return verdicts{keptTable, rejectedTable}, errors.Join(err1, err2)
}
