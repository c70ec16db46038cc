package naming

import (
	"bytes"
	"encoding/json"
)

// JSON encodes a value on one line. Wherever a key of [Beside] holds a label or lists of
// them, their names follow in the same shape, with null for a label that has none.
func (n Names) JSON(value any) ([]byte, error) {
	plain, err := encode(value)
	if err != nil || len(n) == 0 {
		return append(plain, '\n'), err
	}
	named, err := n.appendNamed(nil, plain)
	return append(named, '\n'), err
}

func encode(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(out.Bytes()), err
}

// appendNamed copies compact JSON member by member, which keeps their order and their digits.
func (n Names) appendNamed(dst, value []byte) ([]byte, error) {
	if !bytes.ContainsRune(value, '{') || value[0] == '"' {
		return append(dst, value...), nil
	}
	decoder := json.NewDecoder(bytes.NewReader(value))
	if _, err := decoder.Token(); err != nil {
		return nil, err
	}
	for copied := 0; ; {
		if !decoder.More() {
			return append(dst, value[copied:]...), nil
		}
		key, member, err := nextMember(decoder, value[0] == '{')
		if err != nil {
			return nil, err
		}
		end := int(decoder.InputOffset())
		dst, err = n.appendNamed(append(dst, value[copied:end-len(member)]...), member)
		if err != nil {
			return nil, err
		}
		dst, copied = n.appendBeside(dst, key, member), end
	}
}

// nextMember reads an object's next key and value, or an array's next value.
func nextMember(decoder *json.Decoder, inObject bool) (key string, member json.RawMessage, err error) {
	if inObject {
		token, err := decoder.Token()
		if err != nil {
			return "", nil, err
		}
		key, _ = token.(string)
	}
	err = decoder.Decode(&member)
	return key, member, err
}

// appendBeside adds the names of a member, if it holds labels.
func (n Names) appendBeside(dst []byte, key string, member []byte) []byte {
	if Beside[key] == "" {
		return dst
	}
	var labels any
	_ = json.Unmarshal(member, &labels) // it was encoded here
	names, areLabels := n.like(labels)
	if !areLabels {
		return dst
	}
	text, _ := encode(names) // text and null always can be
	return append(append(dst, `,"`+Beside[key]+`":`...), text...)
}

// like returns the names of a label, or of nested lists of them.
func (n Names) like(labels any) (names any, areLabels bool) {
	switch labels := labels.(type) {
	case string:
		if name := n.Of(labels); name != "" {
			return name, true
		}
		return nil, true
	case []any:
		names := make([]any, len(labels))
		for a := range labels {
			names[a], areLabels = n.like(labels[a])
			if !areLabels {
				return nil, false
			}
		}
		return names, true
	}
	return nil, false
}
