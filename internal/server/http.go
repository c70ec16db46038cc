package server

import (
	"context"
	"errors"
	"io"
	"mime"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/dppfit/dppfit/internal/naming"
)

// idleTime is how long an unused connection is kept: longer than the minute after which common proxies drop theirs.
const idleTime = 2 * time.Minute

// Serve answers over HTTP until the context ends, and then finishes the requests under way.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	// The time to write is counted from the header, so it covers reading, answering and writing.
	server := &http.Server{Handler: s, ReadTimeout: s.Limits.Time, WriteTimeout: 3 * s.Limits.Time, IdleTimeout: idleTime}
	ended := make(chan error, 1)
	stop := context.AfterFunc(ctx, func() { ended <- server.Shutdown(context.Background()) })
	defer stop()
	err := server.Serve(listener)
	if errors.Is(err, http.ErrServerClosed) {
		return <-ended
	}
	return err
}

// ServeHTTP implements http.Handler.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	line, status := respond(s.answerHTTP(w, r))
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(line) // a client that has gone needs no answer
}

// answerHTTP keeps web pages out: one can post here only without the type JSON, or under a name of its own.
func (s *Server) answerHTTP(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	name := strings.TrimPrefix(r.URL.Path, "/")
	mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	switch {
	case !s.isOwnHost(r):
		return nil, refuse(http.StatusForbidden, "the host %.100q is not this server: --allow-host adds a name", r.Host)
	case name == "health":
		return naming.Names(nil).JSON(s.current.Load().health()) // it waits for no worker
	case commands[name] == nil:
		return s.answer(r.Context(), name, request{})
	case r.Method != http.MethodPost:
		w.Header().Set("Allow", http.MethodPost)
		return nil, refuse(http.StatusMethodNotAllowed, "a request is sent by POST")
	case mediaType != "application/json":
		return nil, refuse(http.StatusUnsupportedMediaType, "a request is JSON, and needs the header Content-Type: application/json")
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, int64(s.Limits.Body)))
	if _, long := errors.AsType[*http.MaxBytesError](err); long {
		return nil, s.tooLong()
	} else if err != nil {
		return nil, refuse(http.StatusBadRequest, "the request did not arrive whole: %w", err)
	}
	return s.answer(r.Context(), name, request{body: body})
}

// isOwnHost reports whether a request names loopback, the address at which it arrived, or one of the Hosts.
func (s *Server) isOwnHost(r *http.Request) bool {
	host := (&url.URL{Host: r.Host}).Hostname()
	ip := net.ParseIP(host)
	local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	if ip.IsLoopback() || ip.IsUnspecified() || ip != nil && local != nil && ip.Equal(local.IP) {
		return true
	}
	is := func(name string) bool { return strings.EqualFold(name, host) }
	return is("localhost") || slices.ContainsFunc(s.Hosts, is)
}
