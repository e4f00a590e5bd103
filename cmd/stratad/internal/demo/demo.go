// Package demo runs a broker, a producer and a daemon in one process, and shows estimates beside exact answers.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/stratad/stratad/cmd/stratad/internal/produce"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/daemon"
	"github.com/stratad/stratad/internal/ingest/devbroker"
	"go.uber.org/zap"
	"golang.org/x/sync/errgroup"
)

// Options set up a run.
type Options struct {
	Rows int64
	// Keep goes on serving until the context ends.
	Keep bool
	// Out takes the results, and Progress the rest.
	Out, Progress io.Writer
	// Stored is told, again and again, how many rows the daemon has.
	Stored func(rows int64)
	Log    *zap.Logger
}

const configText = `
kafka: {brokers: [%q]}
router: {http: %q}
storage: {min_free: 100MB}
tables:
  - name: orders
    topic: orders
    columns: {placed: timestamp, shop: string, channel: string, items: int, amount: double}
samples:
  - {name: by_shop, table: orders, qcs: [shop], fraction: 0.01, measures: [amount]}
rollups:
  - {name: daily, table: orders, group_by: ["date_trunc('day', placed) AS day"], totals: [amount], quantiles: [amount]}
audit: {share: 1}
`

// stream makes a week of orders. A few of the 40 shops take most of them, and the amounts are log-normal.
const stream = `(SELECT TIMESTAMP '2026-01-05' + to_seconds(i * 604800 // %[1]d) AS placed,
	format('shop-{:02d}', least(40, floor(pow(u1, -0.45)))::INT) AS shop, ['web', 'app', 'phone'][1 + floor(3 * u2 * u2)::INT] AS channel,
	1 + floor(-2 * ln(u3))::INT AS items, round(exp(3 + 1.2 * sqrt(-2 * ln(u4)) * cos(2 * pi() * u5)), 2) AS amount
	FROM (SELECT i, 1 - random() AS u1, random() AS u2, 1 - random() AS u3, 1 - random() AS u4, random() AS u5 FROM range(%[1]d) AS t(i)))`

// Run shows the demo. It leaves nothing on the disk.
func Run(ctx context.Context, o Options) (err error) {
	broker, err := devbroker.Start("127.0.0.1:0")
	if err != nil {
		return err
	}
	defer broker.Close()
	dir, err := os.MkdirTemp("", "stratad-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	c, err := config.Parse(filepath.Join(dir, "stratad.yaml"), fmt.Appendf(nil, configText, broker.ListenAddrs()[0], o.address(ctx)))
	if err != nil {
		return err
	}
	d, err := daemon.Open(ctx, c, o.Log)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		return d.Serve(ctx, func(at daemon.Addresses) {
			group.Go(func() error {
				defer stop()
				return o.play(ctx, c, at)
			})
		})
	})
	return errors.Join(group.Wait(), d.Close())
}

// address is the default one where the demo stays and that is free, so that client commands need no flag.
func (o Options) address(ctx context.Context) string {
	if o.Keep {
		if listener, err := new(net.ListenConfig).Listen(ctx, "tcp", config.DefaultHTTP); err == nil && listener.Close() == nil {
			return config.DefaultHTTP
		}
	}
	return "127.0.0.1:0"
}

func (o Options) play(ctx context.Context, c *config.Config, at daemon.Addresses) error {
	client, started := api.NewClient(at.HTTP), time.Now()
	fmt.Fprintf(o.Progress, "Sending %s made-up orders through Kafka...\n", humanize.Comma(o.Rows))
	producer, err := produce.Open(c.Kafka, "orders")
	if err != nil {
		return err
	}
	group, sending := errgroup.WithContext(ctx)
	group.Go(func() error {
		return errors.Join(producer.Send(sending, produce.Messages(fmt.Sprintf(stream, o.Rows)), func(int) {}), producer.Close())
	})
	var status api.Status
	group.Go(func() (err error) {
		status, err = o.awaitRows(sending, client)
		return err
	})
	if err := group.Wait(); err != nil {
		return err
	}
	s := status.Samples[0]
	fmt.Fprintf(o.Out, "Stored %s orders in %.1f s. The sample by_shop keeps %s of them, in %d strata:\n\n",
		humanize.Comma(s.AsOfRows), time.Since(started).Seconds(), humanize.Comma(s.Rows), s.Strata)
	if err := show(ctx, o.Out, client); err != nil || !o.Keep {
		return err
	}
	// So that the console has a coverage to show.
	if _, err := client.RunJob(ctx, "audit"); err != nil {
		return err
	}
	fmt.Fprintf(o.Progress, "Serving until Ctrl-C. The console is at http://%[2]s/. Or try:\n  psql -h %[1]s -p 5433\n  stratad query --addr %[2]s 'SELECT channel, sum(amount) FROM orders GROUP BY ALL'\n",
		filepath.Dir(at.Socket), at.HTTP)
	<-ctx.Done()
	return nil
}

func (o Options) awaitRows(ctx context.Context, client *api.Client) (api.Status, error) {
	for {
		status, err := client.Status(ctx)
		if err != nil {
			return status, err
		}
		o.Stored(status.Tables[0].Rows)
		if status.Tables[0].Rows+status.Tables[0].Rejected >= o.Rows && status.Samples[0].State == "ready" && status.Rollups[0].State == "ready" {
			return status, nil
		}
		time.Sleep(50 * time.Millisecond)
	}
}
