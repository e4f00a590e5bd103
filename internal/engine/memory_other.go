//go:build !linux

package engine

// Only on Linux is working memory counted.

func (*Conn) watchMemory() (forget func(), err error) { return func() {}, nil }

func enterStatement(int64) (leave func()) { return func() {} }
