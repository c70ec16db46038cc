package collect

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/dppfit/dppfit/data/internal/grid"
)

func numberedRun(n int) run {
	r := run{id: id{key: grid.IntOf(int64(n - 5))}, weight: float64(n) / 3, row: n + 1, file: n % 3, items: []int32{int32(n), 7}}
	if n%2 == 1 {
		r.id = id{grid.TextOf(fmt.Sprint("order ", n)), "as written"}
	}
	return r
}

func TestALogHoldsLittleAndLeavesNothing(t *testing.T) {
	const runs = 100_000
	defer func(old int) { spoolMemory = old }(spoolMemory)
	spoolMemory = 4 * blockBytes
	folder := t.TempDir()
	for temporary, bounded := range map[string]bool{folder: true, filepath.Join(folder, "missing"): false} {
		t.Setenv("TMPDIR", temporary)
		t.Setenv("TMP", temporary)
		var log runLog
		for n := range runs {
			log.add(new(numberedRun(n)))
		}
		if small := log.spool.held < spoolMemory+2*blockBytes; small != bounded {
			t.Errorf("with %s, it holds %d bytes", temporary, log.spool.held)
		}
		n := 0
		err := log.each(t.Context(), func(r *run) error {
			if !reflect.DeepEqual(*r, numberedRun(n)) {
				t.Fatalf("run %d is %v", n, *r)
			}
			n++
			return nil
		})
		before, _ := log.mayRepeat(t.Context())
		log.add(new(numberedRun(1)))
		after, _ := log.mayRepeat(t.Context())
		log.spool.close()
		if left, _ := os.ReadDir(folder); err != nil || n != runs || before || !after || len(left) > 0 {
			t.Errorf("%d runs, repeats %v and then %v, files %v, error %v", n, before, after, left, err)
		}
	}
}
