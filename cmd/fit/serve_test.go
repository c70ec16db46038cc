//go:build unix

package main

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

// saveBreakfast saves m.dpp, a model of independent bread, jam, tea and whole milk.
func saveBreakfast(t *testing.T, qualities ...float64) {
	c := subset.NewCatalogue([]string{"bread", "jam", "tea", "whole milk"})
	if err := enumerate.Must(model.New(c, likelihood.DPP, kernel.NewDiagonal(qualities))).Save("m.dpp"); err != nil {
		t.Fatal(err)
	}
}

// A dialogue is dppfit with pipes for its streams.
type dialogue struct {
	*exec.Cmd
	in          io.WriteCloser
	out, notice *bufio.Reader
}

func converse(t *testing.T, args ...string) dialogue {
	cmd := exec.CommandContext(t.Context(), "dppfit", args...)
	d := dialogue{cmd, enumerate.Must(cmd.StdinPipe()), bufio.NewReader(enumerate.Must(cmd.StdoutPipe())), bufio.NewReader(enumerate.Must(cmd.StderrPipe()))}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	return d
}

// expect reads a line, which must hold some text.
func expect(t *testing.T, from *bufio.Reader, want string) string {
	t.Helper()
	line, err := from.ReadString('\n')
	if !strings.Contains(line, want) {
		t.Fatalf("got %q and %v, want %q", line, err, want)
	}
	return line
}

func TestCompleteAnswersEachLineBeforeTheNext(t *testing.T) {
	t.Chdir(t.TempDir())
	saveBreakfast(t, 1, 2, 3, 4)
	for _, lines := range [][2]string{
		{`["whole milk"]`, `["tea", "whole milk"]`},
		{`{"id": 7, "items": ["whole milk"]}`, `{"id": 8, "items": ["tea", "whole milk"]}`},
		{"whole milk", "tea,whole milk"},
		{"bread;whole milk\r", "tea;whole milk\r"},
	} {
		d := converse(t, "complete", "m.dpp", "-", "--top", "1")
		fmt.Fprintln(d.in, lines[0])
		expect(t, d.out, `"item":"tea"`)
		fmt.Fprint(d.in, "\n")
		fmt.Fprintln(d.in, lines[1])
		if line := expect(t, d.out, `"item":"jam"`); !strings.HasPrefix(line, `{"subset":2,"row":3,`) {
			t.Error(line)
		}
		d.in.Close()
		if err := d.Wait(); err != nil {
			t.Errorf("%s: %v", lines[0], err)
		}
	}
}

// However slowly a table comes down a pipe, it is read as its file is.
func TestCompleteReadsAPipedTableAsItsFile(t *testing.T) {
	t.Chdir(t.TempDir())
	saveBreakfast(t, 1, 2, 3, 4)
	for _, table := range []string{
		"order_id,item\n1,tea\n2,jam\n1,bread\n",
		"bread,jam,tea,whole milk\n1,0,1,0\n0,1,0,0\n",
		"{\"id\":1,\"item\":\"tea\"}\n{\"id\":1,\"item\":\"jam\"}\n",
		"[\n[\"tea\"],\n[\"jam\"]]\n",
		"tea,jam\n\nbread\nnew,tea",
	} {
		if err := os.WriteFile("table", []byte(table), 0o600); err != nil {
			t.Fatal(err)
		}
		shell(t, ".", `dppfit complete m.dpp table > want
			cat table | dppfit complete m.dpp - | diff - want
			(head -n 1 table; sleep 0.1; tail -n +2 table) | dppfit complete m.dpp - | diff - want`)
	}
}

func TestServeReloadsAndStops(t *testing.T) {
	t.Chdir(t.TempDir())
	saveBreakfast(t, 1, 2, 3, 4)
	d := converse(t, "serve", "m.dpp", "--listen", ":0")
	url := strings.Fields(expect(t, d.out, "http://127.0.0.1:"))[1]
	ask := func(want string) {
		t.Helper()
		response := enumerate.Must(http.Post(url+"/complete", "application/json", strings.NewReader(`{"top": 1}`)))
		defer response.Body.Close()
		expect(t, bufio.NewReader(response.Body), want)
	}
	send := func(signal os.Signal) {
		if err := d.Process.Signal(signal); err != nil {
			t.Fatal(err)
		}
	}
	ask("whole milk")
	saveBreakfast(t, 4, 3, 2, 1)
	send(syscall.SIGHUP)
	expect(t, d.notice, "Reloaded")
	ask("bread")
	if err := os.Truncate("m.dpp", 100); err != nil {
		t.Fatal(err)
	}
	send(syscall.SIGHUP)
	expect(t, d.notice, "the old model is kept")
	ask("bread")
	send(syscall.SIGTERM)
	if err := d.Wait(); err != nil {
		t.Error(err)
	}
}
