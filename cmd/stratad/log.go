package main

import (
	"os"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"golang.org/x/term"
)

// newLogger writes lines for people to a terminal, and JSON to anything else.
func newLogger(level zapcore.Level) *zap.Logger {
	layout := zap.NewProductionEncoderConfig()
	layout.EncodeTime, layout.EncodeDuration = zapcore.ISO8601TimeEncoder, zapcore.StringDurationEncoder
	encoder := zapcore.NewJSONEncoder(layout)
	if onTerminal() {
		encoder = zapcore.NewConsoleEncoder(layout)
	}
	return zap.New(zapcore.NewCore(encoder, zapcore.Lock(os.Stderr), level))
}

func onTerminal() bool { return term.IsTerminal(int(os.Stderr.Fd())) }
