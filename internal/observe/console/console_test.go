package console_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/stratad/stratad/internal/observe/console"
	"github.com/stratad/stratad/internal/synopsis/sample"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAChartSpansTheLargestToTheSmallest(t *testing.T) {
	assert.Empty(t, console.Chart(nil))
	for _, count := range []int{1, 2, 240, 241, 100_000} {
		strata := make([]sample.Stratum, count)
		for i := range strata {
			strata[i] = sample.Stratum{Label: strings.Repeat("é", 100), Rows: int64(i + 1)}
		}
		bars := console.Chart(strata)
		require.Len(t, bars, min(count, 240))
		assert.Equal(t, console.Bar{Rank: 1, Label: strings.Repeat("é", 80), Rows: int64(count)}, bars[0])
		assert.Equal(t, console.Bar{Rank: count, Label: bars[0].Label, Rows: 1}, bars[len(bars)-1])
	}
}

func TestThePagesOfAListHoldEachStratumOnce(t *testing.T) {
	strata := make([]sample.Stratum, 101)
	for i := range strata {
		strata[i] = sample.Stratum{Label: fmt.Sprint("Shop ", i), Rows: int64(i / 3)}
	}
	for find, want := range map[string]int{"": 101, "sHOP 1": 12, "none": 0} {
		seen := map[string]int{}
		for page := range 6 {
			found := console.List(strata, find, page)
			require.Equal(t, want, found.Total)
			for _, s := range found.Strata {
				seen[s.Label]++
				assert.Equal(t, 1, seen[s.Label])
			}
		}
		assert.Len(t, seen, want)
	}
}

// The chart library comes from another module, which could rename it.
func TestAllThatThePageLinksIsServed(t *testing.T) {
	get := func(file string) *httptest.ResponseRecorder {
		request, reply := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil), httptest.NewRecorder()
		request.SetPathValue("file", file)
		console.ServeFile(reply, request)
		return reply
	}
	links := regexp.MustCompile(`(?:href|src)="([^#"]+)"`).FindAllStringSubmatch(get("").Body.String(), -1)
	require.NotEmpty(t, links)
	for _, link := range links {
		file, own := strings.CutPrefix(link[1], "console/")
		require.True(t, own, link[1])
		assert.Equal(t, http.StatusOK, get(file).Code, file)
	}
	assert.Contains(t, get("uPlot.min.js").Body.String(), "var uPlot=")
}
