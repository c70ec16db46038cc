package machine

import "golang.org/x/sys/unix"

func limits() []uint64 {
	physical, _ := unix.SysctlUint64("hw.memsize")
	return []uint64{physical}
}
