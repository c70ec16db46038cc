//go:build !purego

package dense

// lanes is the number of float64 values in a vector: a pair of NEON registers, which every arm64 processor has.
var lanes = 4
