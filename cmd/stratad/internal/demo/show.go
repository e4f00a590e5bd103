package demo

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/stratad/stratad/cmd/stratad/internal/report"
	"github.com/stratad/stratad/internal/api"
)

const rates = `SELECT stratum, base_rows, sampled_rows, round(rate, 4) AS rate FROM stratad.strata
	QUALIFY row_number() OVER (ORDER BY base_rows DESC, stratum) IN (1, 2, count(*) OVER () // 2, count(*) OVER ()) ORDER BY base_rows DESC`

// Each query has a key and then a value.
var queries = []string{
	"SELECT channel, round(sum(amount)) AS revenue FROM orders WHERE channel IN ('app', 'web') GROUP BY channel ORDER BY channel",
	"SELECT shop, round(avg(amount), 2) AS basket FROM orders WHERE items > 1 AND shop IN ('shop-01', 'shop-05', 'shop-30') GROUP BY shop ORDER BY shop",
	"SELECT shop, round(median(amount), 2) AS typical FROM orders WHERE shop IN ('shop-01', 'shop-02', 'shop-03') GROUP BY shop ORDER BY shop",
	"SELECT shop, count(*) AS orders FROM orders GROUP BY shop ORDER BY orders DESC LIMIT 3",
	"SELECT date_trunc('day', placed) AS day, round(quantile_cont(amount, 0.99), 2) AS p99 FROM orders GROUP BY day ORDER BY day LIMIT 3",
}

func show(ctx context.Context, w io.Writer, client *api.Client) error {
	strata, err := client.Query(ctx, rates)
	if err != nil {
		return err
	}
	report.Table(w, strata)
	for _, sql := range queries {
		quick, err := client.Query(ctx, sql)
		if err != nil {
			return err
		}
		// Samples do not keep _batch, so naming it sends the query to the base table.
		exact, err := client.Query(ctx, "WITH orders AS (FROM main.orders WHERE _batch > 0) "+sql)
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "\n%s\n", sql)
		compare(w, quick, exact)
		fmt.Fprintf(w, "route: %s %s, %.1f ms; base table: %.1f ms\n", quick.Route.Kind, quick.Route.Name, quick.ElapsedMS, exact.ElapsedMS)
	}
	return showLearning(ctx, w, client)
}

// showLearning repeats a query that nothing declared can answer, until the daemon has built a rollup for it.
func showLearning(ctx context.Context, w io.Writer, client *api.Client) error {
	const sql = "SELECT channel, max(amount / items) AS dearest FROM orders GROUP BY channel"
	const patience, pause = 5 * time.Second, 100 * time.Millisecond
	fmt.Fprintf(w, "\n%s\n", sql)
	for asked, started := 1, time.Now(); ; asked++ {
		a, err := client.Query(ctx, sql)
		if err != nil {
			return err
		}
		last := !a.Route.ReadsBase() || time.Since(started) > patience
		if asked == 1 || last {
			fmt.Fprintf(w, "asking %d: %s %s, %.1f ms\n", asked, a.Route.Kind, a.Route.Name, a.ElapsedMS)
		}
		if last {
			fmt.Fprintln(w)
			return nil
		}
		time.Sleep(pause)
	}
}

func compare(w io.Writer, quick, exact api.Answer) {
	var keys []string
	for i := range quick.Rows {
		keys = append(keys, report.Value(quick, i, 0))
	}
	var rows [][]string
	for i := range exact.Rows {
		key, estimate, interval := report.Value(exact, i, 0), "", "missing"
		if at := slices.Index(keys, key); at >= 0 {
			estimate, interval = string(quick.Rows[at][1]), "exact"
			if bound := quick.Bounds[at][1]; bound != nil && bound[0] == nil {
				interval = "too thin"
			} else if bound != nil {
				interval = fmt.Sprintf("%.10g to %.10g", *bound[0], *bound[1])
			}
		}
		rows = append(rows, []string{key, estimate, interval, report.Value(exact, i, 1)})
	}
	report.Grid(w, []string{exact.Columns[0].Name, ">" + exact.Columns[1].Name, ">95% interval", ">exact answer"}, rows)
}
