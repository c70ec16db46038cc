//go:build (!amd64 && !arm64) || purego

package dense

// lanes is the number of float64 values in a vector.
var lanes = 1
