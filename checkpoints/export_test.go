package checkpoints

import "github.com/dppfit/dppfit/internal/archive"

// FailSaves makes each save fail with err, until restore is called.
func FailSaves(err error) (restore func()) {
	system := saveFile
	saveFile = func(*archive.Contents, string) error { return err }
	return func() { saveFile = system }
}
