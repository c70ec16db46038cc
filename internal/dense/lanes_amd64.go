//go:build !purego

package dense

import "golang.org/x/sys/cpu"

// lanes is the number of float64 values in a vector.
var lanes = widestLanes()

func widestLanes() int {
	switch x := &cpu.X86; {
	case !x.HasAVX2 || !x.HasFMA:
		return 1
	case x.HasAVX512F && x.HasAVX512DQ && x.HasBMI2:
		return 8
	}
	return 4
}
