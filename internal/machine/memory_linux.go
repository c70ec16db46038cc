package machine

import (
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// limits gives 0 for each limit that cannot be read or is not set.
func limits() []uint64 {
	var system unix.Sysinfo_t
	var space, segment unix.Rlimit
	_ = unix.Sysinfo(&system)
	_ = unix.Getrlimit(unix.RLIMIT_AS, &space)
	_ = unix.Getrlimit(unix.RLIMIT_DATA, &segment)
	text, _ := os.ReadFile("/sys/fs/cgroup/memory.max")
	container, _ := strconv.ParseUint(strings.TrimSpace(string(text)), 10, 64)
	return []uint64{uint64(system.Totalram) * uint64(system.Unit), space.Cur, segment.Cur, container} //nolint:unconvert // 32 bits on some systems
}
