package main

import (
	"context"
	"errors"
	"sync"

	"github.com/spf13/cobra"
	"github.com/stratad/stratad/cmd/stratad/internal/heap"
	"github.com/stratad/stratad/cmd/stratad/internal/reload"
	"github.com/stratad/stratad/cmd/stratad/internal/service"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/daemon"
	"go.uber.org/zap"
)

func init() { commands = append(commands, serveCommand) }

func serveCommand() *cobra.Command {
	command := &cobra.Command{Use: "serve", Short: "Run the daemon", Example: "  stratad serve --config stratad.yaml", Args: cobra.NoArgs}
	path := command.Flags().String("config", "", "the configuration `file`")
	require(command, "config")
	command.RunE = action(func(ctx context.Context, _ []string) error {
		// From the first, since a SIGHUP would otherwise end a daemon that is starting.
		requests := reload.NewRequests()
		load := func() (*config.Config, error) { return config.Load(*path) }
		c, err := load()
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
		ctx, stop := context.WithCancel(ctx)
		if err := requests.Listen(ctx, c.DataDir); err != nil {
			log.Warn("`stratad reload` cannot reach this daemon; send SIGHUP instead", zap.Error(err))
		}
		var reloads sync.WaitGroup
		err = d.Serve(ctx, func(at daemon.Addresses) {
			serving := "serving on " + at.Socket + " and " + at.HTTP
			manager.Ready(serving)
			reloads.Go(func() {
				requests.Serve(ctx, func() api.ReloadStatus {
					manager.Reloading()
					if err := d.Reload(ctx, load); err != nil {
						manager.Ready(serving + "; the last reload was refused, and the log says why")
						return api.ReloadStatus{Error: err.Error()}
					}
					manager.Ready(serving)
					return *d.Status().Reload
				})
			})
			go manager.Watchdog(ctx, func() { d.Status() })
		})
		stop()
		reloads.Wait()
		return errors.Join(err, d.Close())
	})
	return command
}
