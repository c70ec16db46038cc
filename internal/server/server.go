// Package server answers requests for a model, over HTTP or a line for each line.
// It reads no file, and nothing in a request names one.
package server

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"strings"
	"sync/atomic"
	"time"

	"github.com/dppfit/dppfit/internal/naming"
	"github.com/dppfit/dppfit/internal/query"
	"github.com/dppfit/dppfit/model"
)

// Limits bound one request.
type Limits struct {
	Body  int           // in bytes
	Count int           // of the subsets drawn
	Time  time.Duration // for the answer, and over HTTP as long again to read it and to write it
}

// DefaultLimits leave room for a stock list of half a million items, or 2,000 embeddings of 384 numbers.
var DefaultLimits = Limits{Body: 16 << 20, Count: 10_000, Time: 10 * time.Second}

// workersPerCore is how many requests are worked on at once, each with scratch space
// of the catalogue's size. With several for each core, slow ones do not hold up the rest.
const workersPerCore = 16

// A Server answers for a model that can be replaced while it runs.
type Server struct {
	Limits Limits
	Hosts  []string // the names that a request may give for the server, beside its addresses

	current atomic.Pointer[loaded]
	workers chan struct{}
}

type loaded struct {
	*query.Answerer
	number int // counts the models, from 1
}

// New returns a server with the default limits.
func New(m *model.Model) *Server {
	s := &Server{Limits: DefaultLimits, workers: make(chan struct{}, workersPerCore*runtime.GOMAXPROCS(0))}
	s.current.Store(&loaded{query.New(m), 1})
	return s
}

// Replace has later requests answered by another model. One goroutine calls it at a time.
func (s *Server) Replace(m *model.Model) {
	s.current.Store(&loaded{query.New(m), s.current.Load().number + 1})
}

// A refusal is an error with its HTTP status.
type refusal struct {
	status int
	error
}

func refuse(status int, format string, args ...any) error {
	return refusal{status, fmt.Errorf(format, args...)}
}

func (s *Server) tooLong() error {
	return refuse(http.StatusRequestEntityTooLarge, "the request is longer than %d bytes, which is the limit that --max-body sets", s.Limits.Body)
}

// answer carries out one command. A panic fails only its own request.
func (s *Server) answer(ctx context.Context, name string, r request) (line []byte, err error) {
	command, known := commands[name]
	if !known {
		return nil, refuse(http.StatusNotFound, "there is no command %.40q: choose %s", name, commandNames())
	}
	ctx, cancel := context.WithTimeout(ctx, s.Limits.Time)
	defer cancel()
	defer func() {
		p := recover()
		switch {
		case p != nil:
			err = refuse(http.StatusInternalServerError, "internal error: %v", p)
		case errors.Is(err, context.DeadlineExceeded):
			err = refuse(http.StatusServiceUnavailable, "there was no answer in %s, which is the limit that --timeout sets", s.Limits.Time)
		case errors.Is(err, model.ErrUnknownItem) && name != "rerank":
			err = fmt.Errorf(`%w ("unknown": "drop" leaves it out)`, err)
		}
	}()
	if err := s.admit(ctx); err != nil {
		return nil, err
	}
	defer func() { <-s.workers }()
	current := s.current.Load()
	reply, err := command(ctx, call{current, s.Limits, r})
	if err != nil {
		return nil, err
	}
	return naming.Names(current.Model.Names).JSON(reply)
}

// admit waits for a free worker.
func (s *Server) admit(ctx context.Context) error {
	select {
	case s.workers <- struct{}{}:
		return nil // the usual case, which is cheaper without the context's channel
	default:
	}
	select {
	case s.workers <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// respond returns an answer or an error as one line of JSON, and its HTTP status.
func respond(line []byte, err error) (reply []byte, status int) {
	if err == nil {
		return line, http.StatusOK
	}
	status = http.StatusUnprocessableEntity
	if r, ok := errors.AsType[refusal](err); ok {
		status = r.status
	}
	reply, _ = json.Marshal(map[string]string{"error": err.Error()}) // text always encodes
	return append(reply, '\n'), status
}

// decode reads a request strictly, since a key that is misspelt would change the answer unseen.
func decode(body []byte, request any) error {
	if !bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) {
		return errNoObject
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	decoder.UseNumber() // so that a long id keeps its digits
	err := decoder.Decode(request)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		key := wrong.Field[strings.LastIndex(wrong.Field, ".")+1:]
		return refuse(http.StatusBadRequest, "the key %q cannot take this %.60s", key, wrong.Value)
	} else if err != nil {
		return refuse(http.StatusBadRequest, "the request is not valid: %.200s", strings.TrimPrefix(err.Error(), "json: "))
	}
	if len(bytes.TrimSpace(body[decoder.InputOffset():])) > 0 {
		return errNoObject
	}
	return nil
}

var errNoObject = refuse(http.StatusBadRequest, `a request is one JSON object, such as {"given": ["tea"]}`)
