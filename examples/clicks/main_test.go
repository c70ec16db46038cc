package main

import (
	"bytes"
	"os"
	"testing"
)

func TestBundledFilesAreWhatTheProgramMakes(t *testing.T) {
	texts, err := files()
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range texts {
		bundled, err := os.ReadFile(name)
		if err != nil || !bytes.Equal(bytes.ReplaceAll(bundled, []byte("\r"), nil), text.Bytes()) {
			t.Errorf("%s is out of date (%v): run go generate", name, err)
		}
	}
}
