package kafka

import "github.com/twmb/franz-go/pkg/kbin"

// Headers are a message's, as its record encodes them: a count, and then each name and value after its length.
// Few tables need any, so they are read only when asked for.
type Headers []byte

// Last returns the value of the last header that has a name, or nil.
func (h Headers) Last(name string) (value []byte) {
	if len(h) == 0 {
		return nil
	}
	in := kbin.Reader{Src: h}
	for count := in.Varint(); count > 0 && in.Ok(); count-- {
		key, found := in.VarintBytes(), in.VarintBytes()
		if in.Ok() && string(key) == name {
			value = found
		}
	}
	return value
}

// With returns a copy that has one more.
func (h Headers) With(name, value string) Headers {
	in := kbin.Reader{Src: h}
	more := append(kbin.AppendVarint(nil, in.Varint()+1), in.Src...)
	return kbin.AppendVarintString(kbin.AppendVarintString(more, name), value)
}

// HeadersOf encodes names and values, which are given in turn.
func HeadersOf(pairs ...[]byte) Headers {
	if len(pairs) == 0 {
		return nil
	}
	h := kbin.AppendVarint(nil, int32(len(pairs)/2))
	for _, part := range pairs {
		h = kbin.AppendVarintBytes(h, part)
	}
	return h
}
