package choice

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"strings"
)

type digest = [sha256.Size]byte

// merge joins the requests whose candidates are equal. It takes them in the
// order of their IDs, so that no result depends on the order of a file's rows.
func (t *table) merge() *Log {
	byID := make([]int32, len(t.ids))
	for r := range byID {
		byID[r] = int32(r)
	}
	slices.SortFunc(byID, func(a, b int32) int { return strings.Compare(t.ids[a], t.ids[b]) })

	whole := sha256.New()
	fmt.Fprintf(whole, "%q %q %q", t.schema.Numbers, t.schema.Categories, t.catalogue.Names())
	for _, levels := range t.levels {
		fmt.Fprintf(whole, "%q", levels.Names())
	}
	var offers [][]int32
	var bytes []byte
	places, vectors := map[digest]int{}, t.vectorDigests()
	for _, r := range byID {
		bytes = t.appendCandidates(bytes[:0], r, vectors)
		key := sha256.Sum256(bytes)
		place, ok := places[key]
		if !ok {
			place, places[key], offers = len(offers), len(offers), append(offers, nil)
		}
		offers[place] = append(offers[place], r)

		bytes = append(append(bytes[:0], key[:]...), t.ids[r]...)
		for at, row := range t.Rows(r) {
			if t.chosen[row] {
				bytes = binary.LittleEndian.AppendUint32(bytes, uint32(at))
			}
		}
		whole.Write(bytes)
	}
	return newLog(t, offers, hex.EncodeToString(whole.Sum(nil)))
}

func (t *table) vectorDigests() []digest {
	var bytes []byte
	digests := make([]digest, t.vectors.len)
	for v := range digests {
		bytes = appendFloats(bytes[:0], t.vectors.at(int32(v)))
		digests[v] = sha256.Sum256(bytes)
	}
	return digests
}

func (t *table) appendCandidates(bytes []byte, request int32, vectors []digest) []byte {
	for _, row := range t.Rows(request) {
		codes := t.codes.at(row)
		for _, code := range codes[:1+len(t.levels)] {
			bytes = binary.LittleEndian.AppendUint32(bytes, uint32(code))
		}
		bytes = appendFloats(bytes, t.numbers.at(row))
		if len(vectors) > 0 {
			bytes = append(bytes, vectors[codes[len(codes)-1]][:]...)
		}
	}
	return bytes
}

func appendFloats(bytes []byte, values []float64) []byte {
	for _, x := range values {
		bytes = binary.LittleEndian.AppendUint64(bytes, math.Float64bits(x))
	}
	return bytes
}
