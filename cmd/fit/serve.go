package main

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"runtime"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dppfit/dppfit/internal/server"
	"github.com/dppfit/dppfit/model"
)

const (
	loopback = "127.0.0.1"
	// leastHeap is memory that a server holds and never touches. Beside a small
	// model alone, garbage would be collected every few hundred requests.
	leastHeap = 16 << 20
)

type serveFlags struct {
	listen string
	stdio  bool
	hosts  []string
	limits server.Limits
}

func (a *app) serveCommand() *cobra.Command {
	f := serveFlags{limits: server.DefaultLimits}
	cmd := &cobra.Command{
		Use:   "serve MODEL",
		Short: "Answer requests for a model, over HTTP or line by line",
		Long: `Answer requests for a model. A request is a JSON object with a command's flags as its keys, such as
{"given": ["tea"], "top": 5}, and the reply is that command's JSON, or {"error": ...}.

Over HTTP, post it to /complete, /sample, /marginals, /score or /rerank. /health tells that the server is up.
With --stdio each line is a request, and its key "command" says which.
SIGHUP reads the model again, and keeps the old one if the new one is bad.`,
		Example: `  dppfit serve baskets.dpp --listen 127.0.0.1:8080
  echo '{"command": "complete", "given": ["tea"]}' | dppfit serve baskets.dpp --stdio`,
		Args: needs("MODEL"),
		RunE: func(cmd *cobra.Command, args []string) error { return a.serve(cmd.Context(), &f, args[0]) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.listen, "listen", loopback+":8080", "the `address` to listen at; a port alone is on loopback, and port 0 is any free one")
	flags.BoolVar(&f.stdio, "stdio", false, "read requests from standard input, and write a line for each")
	flags.StringSliceVar(&f.hosts, "allow-host", nil, "the `names` by which clients know the server, beside localhost and its addresses")
	flags.IntVar(&f.limits.Body, "max-body", f.limits.Body, "refuse a request of more `bytes`")
	flags.IntVar(&f.limits.Count, "max-count", f.limits.Count, "allow at most `N` subsets or candidates in a request")
	flags.DurationVar(&f.limits.Time, "timeout", f.limits.Time, "give up on a request after this `time`")
	cmd.MarkFlagsMutuallyExclusive("listen", "stdio")
	return cmd
}

func (a *app) serve(ctx context.Context, f *serveFlags, path string) error {
	if f.limits.Body < 1 || f.limits.Count < 1 || f.limits.Time <= 0 {
		return usagef("--max-body, --max-count and --timeout must be above zero")
	}
	hangups := make(chan os.Signal, 1)
	a.notifyHangup(hangups)
	load := func() (*model.Model, error) {
		m, err := a.loadModel(path)
		if err == nil && !f.stdio {
			m.Threads = 1 // the cores are for other requests
		}
		return m, err
	}
	m, err := load()
	if err != nil {
		return err
	}
	s := server.New(m)
	s.Limits = f.limits
	answer := func() error { return s.ServeLines(ctx, os.Stdin, a.stdout) }
	if !f.stdio {
		listener, host, err := a.listen(f.listen)
		if err != nil {
			return err
		}
		defer a.hold()()
		defer runtime.KeepAlive(make([]byte, leastHeap))
		s.Hosts = append([]string{host}, f.hosts...)
		answer = func() error { return s.Serve(ctx, listener) }
	}
	a.phase("")
	go func() {
		for range hangups {
			a.reload(s, load)
		}
	}()
	return answer()
}

func (a *app) reload(s *server.Server, load func() (*model.Model, error)) {
	m, err := load()
	if err != nil {
		fmt.Fprintf(a.stderr, "dppfit: the old model is kept: %v\n", err)
		return
	}
	s.Replace(m)
	a.notice("Reloaded the model, which has %s.", counted(m.Catalogue.Len(), "item"))
}

// listen opens an address, and prints it. A port alone is on loopback.
func (a *app) listen(address string) (listener net.Listener, host string, err error) {
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	host, port, _ := net.SplitHostPort(address)
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return nil, "", usagef("--listen takes an address and a port, as in %s:8080", loopback)
	}
	host = cmp.Or(host, loopback)
	listener, err = net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, "", fmt.Errorf("%w: --listen chooses another address", err)
	}
	url := "http://" + listener.Addr().String()
	return listener, host, a.print(map[string]string{"url": url}, func(p *page) { p.field("Listening", "%s", url) })
}
