package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/api"
)

// asClient makes a command one that asks a running daemon.
func asClient(command *cobra.Command, work func(ctx context.Context, client *api.Client, args []string) error) *cobra.Command {
	path := command.Flags().String("config", "", "find the daemon by its configuration `file`")
	address := command.Flags().String("addr", "", "the daemon's `URL` (default http://"+config.DefaultHTTP+")")
	command.MarkFlagsMutuallyExclusive("config", "addr")
	command.RunE = action(func(ctx context.Context, args []string) error {
		if *path != "" {
			c, err := config.Load(*path)
			if err != nil {
				return err
			}
			*address = c.Router.HTTP
		}
		return work(ctx, api.NewClient(cmp.Or(*address, config.DefaultHTTP)), args)
	})
	return command
}
