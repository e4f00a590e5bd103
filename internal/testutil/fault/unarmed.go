//go:build !faults

package fault

// After returns err.
func After(_ Step, err error) error { return err }
