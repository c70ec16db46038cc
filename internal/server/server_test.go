package server_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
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

// independent returns the full DPP of the items 0, 1, … with those qualities.
func independent(diagonal ...float64) *model.Model {
	return enumerate.Must(model.New(subset.Numbered(len(diagonal)), likelihood.DPP, kernel.NewDiagonal(diagonal)))
}

// start serves on loopback, and returns the address and a function that shuts the server down.
func start(t *testing.T, s *server.Server) (url string, stop func() error) {
	listener := enumerate.Must(net.Listen("tcp", "127.0.0.1:0"))
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() { ended <- s.Serve(ctx, listener) }()
	return "http://" + listener.Addr().String(), func() error {
		cancel()
		return <-ended
	}
}

func post(url string, body io.Reader, change func(*http.Request)) (status int, reply string) {
	r := enumerate.Must(http.NewRequest(http.MethodPost, url, body))
	r.Header.Set("Content-Type", "application/json; charset=utf-8")
	if change != nil {
		change(r)
	}
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	return response.StatusCode, string(enumerate.Must(io.ReadAll(response.Body)))
}

var exchanges = []struct {
	command, keys string
	status        int
	want          string
}{
	{"complete", `"given": ["0"]`, 200, `{"next":[{"item":"2","probability":0.75},{"item":"1","probability":0.25}]}`},
	{"complete", `"given": [0], "exclude": [2]`, 200, `{"next":[{"item":"1","probability":1}]}`},
	{"complete", `"size": 2, "among": ["0", "1"], "given": null`, 200, `{"subset":["0","1"]}`},
	{"complete", `"size": 0`, 200, `{"subset":[]}`},
	{"complete", `"given": ["new"]`, 422, `\"unknown\": \"drop\"`},
	{"complete", `"given": ["new"], "unknown": "drop", "top": 1`, 200, `{"next":[{"item":"2","probability":0.6}]}`},
	{"complete", `"among": []`, 422, "no item can follow"},
	{"complete", `"size": 2, "top": 1`, 422, "ask for one"},
	{"complete", `"top": -1`, 422, "negative"},
	{"complete", `"top": "five"`, 400, `the key \"top\"`},
	{"complete", `"given": "0"`, 400, "not a list"},
	{"complete", `"given": [0.5]`, 400, "neither text nor"},
	{"complete", `"among-file": "stock.txt"`, 400, "unknown field"},
	{"complete", `"unknown": "keep"`, 400, "refuse or drop"},
	{"complete", `"top": 1} {"top": 2`, 400, "one JSON object"},
	{"complete", `"given": ["` + strings.Repeat("0", 200_000) + `"]`, 413, "--max-body"},
	{"sample", `"count": 2, "size": 2, "exclude": ["1"]`, 200, `{"samples":[["0","2"],["0","2"]]}`},
	{"sample", `"count": 2, "size": 2, "exclude": ["0"]`, 200, `{"samples":[["1","2"],["1","2"]]}`},
	{"sample", `"among": []`, 200, `{"samples":[[]]}`},
	{"sample", `"count": 10001`, 422, "--max-count"},
	{"sample", `"size": 1000000000000`, 422, "above the kernel's rank"},
	{"marginals", `"of": ["2"]`, 200, `{"probability":0.75}`},
	{"marginals", `"of": ["2"], "among": []`, 200, `{"probability":0}`},
	{"marginals", `"top": 1`, 200, `{"marginals":[{"item":"2","probability":0.75}]}`},
	{"score", `"subsets": [["0"], ["new"]]`, 200, `{"subsets":1,"log_likelihood":-2.77258872223978`},
	{"score", `"subsets": []`, 422, "from 1 to"},
	{"train", `"top": 1`, 404, "there is no command"},
	{"health", `"top": 1`, 200, `"status":"ok"`},
}

func TestBothWaysGiveTheSameReplies(t *testing.T) {
	s := server.New(independent(1, 1, 3))
	s.Limits.Body = 1000
	url, _ := start(t, s)
	var requests, replies bytes.Buffer
	var want []string
	for _, e := range exchanges {
		status, reply := post(url+"/"+e.command, strings.NewReader("{"+e.keys+"}"), nil)
		if status != e.status || !strings.Contains(reply, e.want) || !json.Valid([]byte(reply)) {
			t.Errorf("%s %.60s: %d %s", e.command, e.keys, status, reply)
		}
		fmt.Fprintf(&requests, "{\"command\": %q, %s}\r\n", e.command, e.keys)
		want = append(want, reply)
	}
	bad := []string{"", "tea", "[]", "{}", `{"command": 1}`, `{"top": `, strings.Repeat("[", 900)}
	// What is attached gets no reply of its own, even past the limit.
	for _, size := range []int{5, 100_000} {
		bad = append(bad, fmt.Sprintf("{\"attach\":%d}\n%s{}", size, strings.Repeat("\n", size)))
	}
	requests.WriteString(strings.Join(bad, "\n"))
	if err := s.ServeLines(t.Context(), &requests, &replies); err != nil {
		t.Fatal(err)
	}
	got := slices.Collect(strings.Lines(replies.String()))
	if len(got) != len(want)+len(bad) {
		t.Fatalf("there are %d replies to %d lines", len(got), len(want)+len(bad))
	}
	for at, reply := range got {
		if at < len(want) && reply != want[at] || at >= len(want) && !strings.HasPrefix(reply, `{"error":`) {
			t.Errorf("line %d: %s", at+1, reply)
		}
	}
}

func TestOnlyJSONForThisHostIsAnswered(t *testing.T) {
	s := server.New(independent(1, 1, 3))
	s.Hosts = []string{"models.test"}
	url, _ := start(t, s)
	for host, want := range map[string]int{"localhost:1": 200, "[::1]": 200, "Models.test:80": 200, "other.test": 403, "localhost.other.test": 403} {
		status, reply := post(url+"/complete", strings.NewReader("{}"), func(r *http.Request) { r.Host = host })
		if status != want {
			t.Errorf("%s: %d %s", host, status, reply)
		}
	}
	for want, change := range map[int]func(*http.Request){
		415: func(r *http.Request) { r.Header.Set("Content-Type", "text/plain") },
		405: func(r *http.Request) { r.Method = http.MethodGet },
	} {
		status, reply := post(url+"/complete", strings.NewReader("{}"), change)
		if status != want {
			t.Errorf("got %d %s, want %d", status, reply, want)
		}
	}
}

func TestTimeAndItemsAreLimited(t *testing.T) {
	s := server.New(independent(slices.Repeat([]float64{9}, 1000)...))
	for want, limits := range map[string]server.Limits{
		"--timeout":           {Body: 100, Count: 5, Time: time.Nanosecond},
		"more than 500 items": {Body: 100, Count: 5, Time: time.Minute},
	} {
		var reply bytes.Buffer
		s.Limits = limits
		err := s.ServeLines(t.Context(), strings.NewReader(`{"command": "sample", "count": 5}`), &reply)
		if err != nil || !strings.Contains(reply.String(), want) {
			t.Errorf("got %.100s and %v, want %s", &reply, err, want)
		}
	}
}

func TestEachReplyIsOfOneModelAcrossReplacements(t *testing.T) {
	models := []*model.Model{independent(1, 1, 3), independent(1, 3, 1, 0)}
	s := server.New(models[0])
	url, _ := start(t, s)
	var clients sync.WaitGroup
	for range 8 {
		clients.Go(func() {
			for range 50 {
				_, reply := post(url+"/complete", strings.NewReader(`{"given": ["0"], "top": 1}`), nil)
				if !strings.Contains(reply, `"probability":0.75}`) {
					t.Error(reply)
				}
			}
		})
	}
	for turn := range 100 {
		s.Replace(models[turn%2])
		_, reply := post(url+"/complete", strings.NewReader(`{"top": 1}`), nil)
		if !strings.Contains(reply, fmt.Sprintf(`"item":"%d"`, 2-turn%2)) {
			t.Errorf("turn %d: %s", turn, reply)
		}
	}
	clients.Wait()
}

func TestShutdownFinishesARequestUnderWay(t *testing.T) {
	url, stop := start(t, server.New(independent(1, 1, 3)))
	conn := enumerate.Must(net.Dial("tcp", strings.TrimPrefix(url, "http://")))
	defer conn.Close()
	fmt.Fprint(conn, "POST /complete HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: 2\r\nExpect: 100-continue\r\n\r\n")
	enumerate.Must(conn.Read(make([]byte, 100))) // the handler is now waiting for the body
	stopped := make(chan error)
	go func() { stopped <- stop() }()
	for status := 200; status != 0; {
		status, _ = post(url+"/health", nil, nil)
	}
	fmt.Fprint(conn, "{}")
	reply, err := enumerate.Must(io.ReadAll(conn)), <-stopped
	if !bytes.Contains(reply, []byte(`"next"`)) || err != nil {
		t.Errorf("got %s and %v", reply, err)
	}
}
