package decode

import (
	"fmt"
	"strings"
)

// scanner finds where JSON values end, and checks their syntax on the way. Its methods
// take an index into text and return the next one, or broken once they have set err.
//
// It is the hottest loop of ingest. Unlike a library's, it lets the caller try the key that it
// expects with one comparison, and calls nothing back.
type scanner struct {
	text []byte
	err  error
	// passed is an object that is known to be sound, if any.
	passed span
}

type span struct{ from, to int }

const broken = -1

// at returns 0 past the end, which no JSON has.
func (s *scanner) at(i int) byte {
	if uint(i) < uint(len(s.text)) {
		return s.text[i]
	}
	return 0
}

func (s *scanner) expected(what string, i int) int {
	if i >= len(s.text) {
		s.err = fmt.Errorf("not valid JSON: it ends where %s should be", what)
	} else {
		s.err = fmt.Errorf("not valid JSON: expected %s at byte %d, not %.12q", what, i+1, s.text[i:])
	}
	return broken
}

func (s *scanner) blanks(i int) int {
	for ; uint(i) < uint(len(s.text)); i++ {
		if c := s.text[i]; c > ' ' || (c != ' ' && c != '\n' && c != '\r' && c != '\t') {
			break
		}
	}
	return i
}

// value passes a value that lies inside depth objects and arrays.
func (s *scanner) value(i, depth int) int {
	switch s.at(i) {
	case '"':
		return s.quoted(i)
	case '{', '[':
		return s.container(i, depth)
	case 't':
		return s.word(i, "true")
	case 'f':
		return s.word(i, "false")
	case 'n':
		return s.word(i, "null")
	}
	return s.number(i)
}

func (s *scanner) word(i int, word string) int {
	if !strings.HasPrefix(view(s.text[i:]), word) {
		return s.expected("a value", i)
	}
	return i + len(word)
}

func (s *scanner) digits(i int) int {
	for uint(i) < uint(len(s.text)) && s.text[i]-'0' <= 9 {
		i++
	}
	return i
}

func (s *scanner) number(i int) int {
	if s.at(i) == '-' {
		i++
	}
	end := s.digits(i)
	if end == i || (s.text[i] == '0' && end > i+1) {
		return s.expected("a value", i)
	}
	if s.at(end) == '.' {
		if i, end = end+1, s.digits(end+1); end == i {
			return s.expected("a digit", i)
		}
	}
	if s.at(end)|0x20 == 'e' {
		if i = end + 1; s.at(i) == '+' || s.at(i) == '-' {
			i++
		}
		if end = s.digits(i); end == i {
			return s.expected("a digit", i)
		}
	}
	return end
}

// quoted passes the string whose opening quote is at i.
func (s *scanner) quoted(i int) int {
	text := s.text
	for i++; uint(i) < uint(len(text)); i++ {
		switch c := text[i]; {
		case c > '"' && c != '\\':
		case c == '"':
			return i + 1
		case c < ' ':
			return s.expected("an escape", i)
		case c == '\\':
			if i++; !s.isEscape(i) {
				return s.expected("an escape", i)
			}
		}
	}
	return s.expected("a closing quote", i)
}

func (s *scanner) isEscape(i int) bool {
	if s.at(i) != 'u' {
		return strings.IndexByte(`"\/bfnrt`, s.at(i)) >= 0
	}
	return i+4 < len(s.text) && strings.Trim(view(s.text[i+1:i+5]), "0123456789abcdefABCDEF") == ""
}

// open passes the bracket at i, and the closing one if that comes next.
func (s *scanner) open(i, depth int) (next int, more bool) {
	if depth >= MaxNesting {
		s.err = errTooDeep
		return broken, false
	}
	closer := s.text[i] + 2 // both kinds lie so in ASCII
	if i = s.blanks(i + 1); s.at(i) == closer {
		return i + 1, false
	}
	return i, true
}

// separator passes what follows an item: a comma, or the closing bracket.
func (s *scanner) separator(i int, closer byte) (next int, more bool) {
	if i == broken {
		return broken, false
	}
	switch i = s.blanks(i); s.at(i) {
	case ',':
		return s.blanks(i + 1), true
	case closer:
		return i + 1, false
	}
	return s.expected("a comma or "+string(closer), i), false
}

// key passes a field's name and its colon, and returns the name in its quotes.
func (s *scanner) key(i int) (name []byte, next int) {
	if s.at(i) != '"' {
		return nil, s.expected("a name in double quotes", i)
	}
	end := s.quoted(i)
	if end == broken {
		return nil, broken
	}
	if next = s.blanks(end); s.at(next) != ':' {
		return nil, s.expected("a colon", next)
	}
	return s.text[i:end], next + 1
}

func (s *scanner) container(i, depth int) int {
	if i == s.passed.from && s.passed.to > i {
		return s.passed.to
	}
	closer := s.text[i] + 2
	i, more := s.open(i, depth)
	for more {
		if closer == '}' {
			if _, i = s.key(i); i == broken {
				break
			}
		}
		i, more = s.separator(s.value(s.blanks(i), depth+1), closer)
	}
	return i
}
