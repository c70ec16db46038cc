package server

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"

	"github.com/dppfit/dppfit/internal/lazy"
)

// ServeLines writes a line for each line that it reads, until the input or the context ends.
func (s *Server) ServeLines(ctx context.Context, in io.Reader, out io.Writer) error {
	reader := bufio.NewReaderSize(in, pipeBytes)
	var r request
	for ctx.Err() == nil {
		err := r.read(reader, s.Limits.Body)
		if errors.Is(err, io.EOF) && len(r.body) == 0 {
			return nil
		} else if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		reply, _ := respond(s.answerLine(ctx, r))
		_, err = out.Write(reply)
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// attachment is the line that announces raw bytes, which belong to the request after them.
// As JSON, a hundred embeddings would take a hundred times as long to read as to rerank.
var attachment = lazy.Regexp(`^\{"attach":(\d{1,12})\}\n$`)

// read takes the next request, but keeps no more of it than shows that it is past the limit.
func (r *request) read(in *bufio.Reader, limit int) (err error) {
	r.body, err = readLine(r.body[:0], in, limit)
	r.attached = r.attached[:0]
	match := attachment().FindSubmatch(r.body)
	if match == nil {
		return err
	}
	size, _ := strconv.Atoi(string(match[1])) // it is digits
	kept := bytes.NewBuffer(r.attached)
	_, _ = io.CopyN(kept, in, int64(min(size, limit+1))) // any error comes again with the line
	_, _ = in.Discard(size - kept.Len())
	r.attached = kept.Bytes()
	r.body, err = readLine(r.body[:0], in, limit)
	return err
}

// pipeBytes is what a pipe holds on Linux, and so the most that one read can bring.
const pipeBytes = 64 << 10

// readLine reads a whole line, and appends it to dst only until that is past the limit.
func readLine(dst []byte, in *bufio.Reader, limit int) ([]byte, error) {
	for {
		part, err := in.ReadSlice('\n')
		if len(dst) <= limit {
			dst = append(dst, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return dst, err
		}
	}
}

func (s *Server) answerLine(ctx context.Context, r request) ([]byte, error) {
	if len(r.body)+len(r.attached) > s.Limits.Body {
		return nil, s.tooLong()
	}
	name, err := commandOf(r.body)
	if err != nil {
		return nil, refuse(http.StatusBadRequest, `a request is one JSON object, whose key "command" is one of %s`, commandNames())
	}
	return s.answer(ctx, name, r)
}

// commandOf reads a request only as far as its command, which usually comes first.
func commandOf(body []byte) (name string, err error) {
	if rest, first := bytes.CutPrefix(body, []byte(`{"command":"`)); first {
		name, _, _ := bytes.Cut(rest, []byte(`"`))
		return string(name), nil
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	_, err = decoder.Token()
	for err == nil {
		var key json.Token
		key, err = decoder.Token()
		if key == "command" {
			err = decoder.Decode(&name)
			return name, err
		}
		err = errors.Join(err, decoder.Decode(new(json.RawMessage)))
	}
	return "", err
}
