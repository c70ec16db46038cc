package subset

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
)

// Fingerprint returns a hash of the catalogue, the subsets and their weights, in hexadecimal.
func (t *Table) Fingerprint() string {
	const chunk = 1 << 14
	hash := sha256.New()
	buf := fmt.Appendf(make([]byte, 0, 2*chunk), "%t %d;", t.catalogue.network, len(t.catalogue.names))
	for _, name := range t.catalogue.names {
		buf = append(binary.AppendUvarint(buf, uint64(len(name))), name...)
	}
	for r, w := range t.weights {
		buf = binary.LittleEndian.AppendUint64(buf, math.Float64bits(w))
		buf = binary.AppendUvarint(buf, uint64(len(t.At(r))))
		for _, i := range t.At(r) {
			buf = binary.AppendUvarint(buf, uint64(i))
		}
		if len(buf) > chunk {
			hash.Write(buf)
			buf = buf[:0]
		}
	}
	hash.Write(buf)
	return hex.EncodeToString(hash.Sum(nil)[:16])
}
