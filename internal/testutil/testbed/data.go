package testbed

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// DataFile returns the path of a file of real data. The tests that need one have the realdata build tag.
func DataFile(t testing.TB, name string) string {
	dir := os.Getenv("STRATAD_DATA")
	require.True(t, filepath.IsAbs(dir), "set STRATAD_DATA to the absolute path of the folder that holds %s", name)
	path := filepath.Join(dir, name)
	require.FileExists(t, path)
	return path
}

// Flights is the table of flights.parquet, as an item of `tables`.
const Flights = "{name: flights, topic: flights, columns: {date: timestamp, delay: int, distance: int, origin: string, destination: string}}"

// Tool returns the path of a file that the scripts in tests/tools install, such as python/bin/python.
func Tool(t testing.TB, name string) string {
	path := filepath.Join(os.Getenv("STRATAD_TOOLS"), name)
	_, err := os.Stat(path)
	require.NoError(t, err, "run this suite through make, which installs its tools and sets STRATAD_TOOLS")
	return path
}
