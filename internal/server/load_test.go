package server_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/dppfit/dppfit/internal/enumerate"
	"github.com/dppfit/dppfit/internal/server"
	"github.com/dppfit/dppfit/kernel"
	"github.com/dppfit/dppfit/likelihood"
	"github.com/dppfit/dppfit/model"
	"github.com/dppfit/dppfit/subset"
)

// load has 64 clients post a small completion for some time, and returns how long each took.
// They write to bare connections, since net/http's client would cost more than the server.
func load(t *testing.T, url string, period time.Duration) []time.Duration {
	const body = `{"given": ["07", "31", "64"], "top": 5}`
	request := fmt.Appendf(nil, "POST /complete HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", len(body), body)
	times, end := make([][]time.Duration, 64), time.Now().Add(period)
	var clients sync.WaitGroup
	for c := range times {
		clients.Go(func() {
			conn := enumerate.Must(net.Dial("tcp", strings.TrimPrefix(url, "http://")))
			defer conn.Close()
			in := bufio.NewReader(conn)
			for sent := time.Now(); sent.Before(end); sent = time.Now() {
				enumerate.Must(conn.Write(request))
				response := enumerate.Must(http.ReadResponse(in, nil))
				enumerate.Must(io.Copy(io.Discard, response.Body))
				if response.StatusCode != http.StatusOK {
					t.Error(response.Status)
					return
				}
				times[c] = append(times[c], time.Since(sent))
			}
		})
	}
	clients.Wait()
	return slices.Concat(times...)
}

// TestLoad reports rates beside those of an empty handler, in turns, while the model is replaced ten times a second.
func TestLoad(t *testing.T) {
	if os.Getenv("DPPFIT_LONG") == "" {
		t.Skip("it takes two minutes: set DPPFIT_LONG=1")
	}
	const turns, period = 6, 10 * time.Second
	fresh := func() *model.Model {
		m := enumerate.Must(model.New(subset.Numbered(100), likelihood.DPP, kernel.Random(100, 1)))
		m.Threads = 1
		return m
	}
	s := server.New(fresh())
	url, _ := start(t, s)
	empty := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer empty.Close()
	go func() {
		for t.Context().Err() == nil {
			time.Sleep(100 * time.Millisecond)
			s.Replace(fresh())
		}
	}()
	var heaps []uint64
	for range turns {
		for _, target := range [][2]string{{"empty", empty.URL}, {"dppfit", url}} {
			times := load(t, target[1], period)
			slices.Sort(times)
			t.Logf("%-6s %6.0f requests a second, 99%% within %s", target[0], float64(len(times))/period.Seconds(), times[len(times)*99/100])
		}
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		heaps = append(heaps, memory.HeapAlloc)
	}
	t.Logf("the live heap after each turn: %d", heaps)
	const slack = 4 << 20 // a few models, or a few bytes for each request
	if heaps[turns-1] > heaps[0]+slack {
		t.Error("the memory grows")
	}
}
