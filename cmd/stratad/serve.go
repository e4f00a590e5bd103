package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/daemon"
	"github.com/stratad/stratad/internal/heap"
	"github.com/stratad/stratad/internal/service"
	"go.uber.org/zap"
)

func init() { commands = append(commands, serveCommand) }

func serveCommand() *cobra.Command {
	command := &cobra.Command{Use: "serve", Short: "Run the daemon", Example: "  stratad serve --config stratad.yaml", Args: cobra.NoArgs}
	path := command.Flags().String("config", "", "the configuration `file`")
	require(command, "config")
	command.RunE = action(func(ctx context.Context, _ []string) error {
		c, err := config.Load(*path)
		if err != nil {
			return err
		}
		heap.Bound(c.Engine.MemoryLimit / 8)
		log := newLogger(zap.InfoLevel)
		for _, warning := range c.Warnings {
			log.Warn(warning)
		}
		d, err := daemon.Open(ctx, c, log)
		if err != nil {
			return err
		}
		manager := service.Manager{Log: log}
		context.AfterFunc(ctx, manager.Stopping)
		err = d.Serve(ctx, func(at daemon.Addresses) {
			manager.Ready("serving on " + at.Socket + " and " + at.HTTP)
			go manager.Watchdog(ctx, func() { d.Status() })
		})
		return errors.Join(err, d.Close())
	})
	return command
}
