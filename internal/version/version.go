// Package version says which stratad this is.
package version

import "runtime/debug"

// release is set by `make package`.
var release string

// String returns the release, or else what the Go toolchain noted of the checkout.
func String() string {
	if info, ok := debug.ReadBuildInfo(); ok && release == "" {
		return info.Main.Version
	}
	return release
}
