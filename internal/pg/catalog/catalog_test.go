package catalog_test

import (
	"testing"

	"github.com/stratad/stratad/internal/testutil/testbed"
)

func TestScripts(t *testing.T) { testbed.Scripts(t, "testdata") }
