package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/stratad/stratad/basetable/clickhouse"
	"github.com/stratad/stratad/basetable/duckdb"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/datadir"
	"github.com/stratad/stratad/internal/engine"
)

func init() { commands = append(commands, migrateCommand) }

func migrateCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "migrate", Short: "Copy the tables that now have base: clickhouse from the data folder to ClickHouse", Args: cobra.NoArgs,
		Long:    "Copy the tables that now have base: clickhouse from the data folder to ClickHouse.\nStop the daemon first. A migration that was cut short goes on where it stopped.",
		Example: "  stratad migrate --config stratad.yaml",
	}
	path := command.Flags().String("config", "", "the configuration `file`")
	drop := command.Flags().Bool("drop", false, "remove each table from the data folder once ClickHouse has all of it")
	require(command, "config")
	command.RunE = action(func(ctx context.Context, _ []string) error {
		c, err := config.Load(*path)
		if err != nil {
			return err
		}
		return migrate(ctx, c, *drop)
	})
	return command
}

func migrate(ctx context.Context, c *config.Config, drop bool) error {
	if c.ClickHouse.URL == "" {
		return errors.New("add a clickhouse section to the configuration, and base: clickhouse to each table that is to move")
	}
	lock, err := datadir.Take(c.DataDir)
	if err != nil {
		return err
	}
	defer lock.Close()
	local, err := duckdb.Open(ctx, filepath.Join(c.DataDir, datadir.BaseFile), engine.Options{MemoryLimit: c.Engine.MemoryLimit, Threads: c.Engine.Threads})
	if err != nil {
		return err
	}
	defer local.Close()
	remote, err := clickhouse.Open(ctx, c.ClickHouse, local)
	if err != nil {
		return err
	}
	defer remote.Close()
	for _, def := range c.Tables {
		if def.ClickHouse == nil || def.Topic == "" {
			fmt.Printf("%s: stays where it is\n", def.Name)
			continue
		}
		var show func(int64)
		at, err := remote.Migrate(ctx, def, func(rows, total int64) {
			if show == nil {
				show = counting(def.Name, total)
			}
			show(rows)
		})
		if err == nil && drop && at.Batch > 0 {
			err = local.Drop(ctx, def.Name)
		}
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", def.Name, err)
		case at.Batch == 0:
			fmt.Printf("%s: the data folder has no rows of it\n", def.Name)
		default:
			fmt.Printf("%s: its %s rows are in ClickHouse; `stratad serve` goes on from the same offsets\n", def.Name, humanize.Comma(at.Rows))
		}
	}
	return nil
}
