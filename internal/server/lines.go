package server

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
)

// ServeLines writes a line for each line that it reads, until the input or the context ends.
func (s *Server) ServeLines(ctx context.Context, in io.Reader, out io.Writer) error {
	reader := bufio.NewReaderSize(in, pipeBytes)
	var request []byte
	for ctx.Err() == nil {
		var err error
		request, err = readLine(request[:0], reader, s.Limits.Body)
		if errors.Is(err, io.EOF) && len(request) == 0 {
			return nil
		} else if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		reply, _ := respond(s.answerLine(ctx, request))
		_, err = out.Write(reply)
		if err != nil {
			return err
		}
	}
	return ctx.Err()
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

func (s *Server) answerLine(ctx context.Context, request []byte) ([]byte, error) {
	if len(request) > s.Limits.Body {
		return nil, s.tooLong()
	}
	name, err := commandOf(request)
	if err != nil {
		return nil, refuse(http.StatusBadRequest, `a request is one JSON object, whose key "command" is one of %s`, commandNames())
	}
	return s.answer(ctx, name, request)
}

// commandOf reads a request only as far as its command, which usually comes first.
func commandOf(request []byte) (name string, err error) {
	decoder := json.NewDecoder(bytes.NewReader(request))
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
