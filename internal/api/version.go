package api

import "runtime/debug"

// release is set by `make package`.
var release string

// Version returns the release, or else what the Go toolchain noted of the checkout.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && release == "" {
		return info.Main.Version
	}
	return release
}
