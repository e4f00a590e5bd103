package router_test

import (
	"testing"

	"github.com/stratad/stratad/internal/testbed"
)

func TestScripts(t *testing.T) { testbed.Scripts(t, "testdata") }
